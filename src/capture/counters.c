#include "capture/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "base/clock.h"
#include "capture/cpus.h"

enum {
	/* A record holds at most 64 KiB, with the registers and the kernel's frames. */
	SAMPLE_OVERHEAD = 1536,
	LARGEST_SAMPLE = 64 << 10,
	SAMPLES_IN_RING = 16,
	SMALLEST_RING = 32 << 10,
	ASSURED_RING = 512 << 10, /* what the kernel grants any user for each CPU */
	USUAL_RING = 4 << 20,
	LARGEST_RING = 16 << 20,
	ALL_RINGS = 64 << 20,
	FORMAT_LOST = 1 << 4,
};

/* Each time that the recorder wakes to empty a ring, it may hold the program up. */
#define RING_LASTS (25 * NS_PER_MS)

/* Not every CPU need have a hardware event, so this one tells of tasks and mappings instead. */
static const struct event tracker = {"a program", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY};

static const struct event *event_at(const struct counters *counters, uint32_t index)
{
	return index == NO_ID ? &tracker : &counters->settings->events.at[index];
}

static bool needs_tracker(const struct counters *counters)
{
	return event_at(counters, 0)->type != PERF_TYPE_SOFTWARE;
}

static struct perf_event_attr attributes_of(const struct counters *counters, uint32_t index)
{
	const struct record_settings *settings = counters->settings;
	const struct event *event = event_at(counters, index);
	bool tracks = index == (needs_tracker(counters) ? NO_ID : 0);
	uint64_t frequency = MAX(NS_PER_SECOND / settings->period_ns, 1);
	bool by_time = event_is_clock(event) || event == &tracker;
	uint64_t period = by_time ? settings->period_ns : settings->event_period;
	return (struct perf_event_attr){
	        .size = sizeof(struct perf_event_attr),
	        .type = event->type,
	        .config = event->config,
	        .freq = !period,
	        .sample_period = period ? period : frequency,
	        .sample_type = counters->layout.sample_type,
	        .read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING |
	                       (counters->counts_lost ? FORMAT_LOST : 0),
	        .sample_regs_user = counters->layout.user_registers,
	        .sample_stack_user = counters->stack_copy,
	        .disabled = true,
	        .enable_on_exec = settings->command != NULL,
	        .inherit = true,
	        .exclude_kernel = counters->kernel_hidden,
	        .exclude_callchain_kernel = counters->kernel_hidden,
	        .exclude_hv = true,
	        .exclude_guest = event->type != PERF_TYPE_SOFTWARE,
	        .exclude_callchain_user = true,
	        .mmap = tracks,
	        .mmap2 = tracks,
	        .comm = tracks,
	        .comm_exec = tracks,
	        .task = tracks,
	        .sample_id_all = true,
	        .use_clockid = true,
	        .clockid = CLOCK_MONOTONIC,
	        .watermark = true,
	        .wakeup_watermark = counters->ring_size / 2,
	};
}

static int open_counter(struct counters *counters, uint32_t event, pid_t tid, int cpu)
{
	for (;;) {
		struct perf_event_attr attributes = attributes_of(counters, event);
		int fd = (int)syscall(SYS_perf_event_open, &attributes, tid, cpu, -1,
		                      PERF_FLAG_FD_CLOEXEC);
		if (fd >= 0 || counters->all.count)
			return fd;
		if (errno == EINVAL && counters->counts_lost)
			counters->counts_lost = false;
		else if ((errno == EACCES || errno == EPERM) && !counters->kernel_hidden)
			counters->kernel_hidden = true;
		else
			return -1;
	}
}

static long kernel_setting(const char *name)
{
	AUTO(free) char *path = mem_printf("/proc/sys/kernel/%s", name);
	AUTO(free) char *text = file_text(path);
	return text ? strtol(text, NULL, 10) : 0;
}

static bool lacks_hardware(const struct event *event, int number)
{
	return event->type != PERF_TYPE_SOFTWARE &&
	       (number == ENOENT || number == ENODEV || number == EINVAL || number == EOPNOTSUPP);
}

static struct error *explain_refusal(const struct counters *counters, const struct event *event)
{
	int number = errno;
	struct error *error = error_errno("perf_event_open refuses to sample %s", event->name);
	long paranoia = kernel_setting("perf_event_paranoid");
	long fastest = kernel_setting("perf_event_max_sample_rate");
	if (number == EACCES && paranoia > 2)
		return error_hint(error, "kernel.perf_event_paranoid is %ld; it must be 2 or less",
		                  paranoia);
	if (number == EACCES && !counters->settings->command)
		return error_hint(error, "only the process's own user or root may profile it");
	if (number == ENOSYS)
		return error_hint(error, "this kernel, emulator or sandbox does not offer it");
	if (number == EACCES || number == EPERM)
		return error_hint(error, "in a container, add the capability CAP_PERFMON");
	if (number == EMFILE)
		return error_hint(error, "raise the limit on open files with ulimit -n");
	if (number == EINVAL && fastest &&
	    NS_PER_SECOND / counters->settings->period_ns > (uint64_t)fastest)
		return error_hint(error, "this kernel allows -F up to %ld", fastest);
	if (!lacks_hardware(event, number))
		return error;
	error_destroy(error);
	return error_hint(error_new("cannot count %s: this machine has no hardware counter for it",
	                            event->name),
	                  "leave out -e to sample CPU time instead");
}

/* `cpu` is a place in the list of CPUs. */
static struct error *add_counter(struct counters *counters, uint32_t index, pid_t tid, size_t cpu,
                                 uint32_t *lacking)
{
	const struct event *event = event_at(counters, index);
	int fd = open_counter(counters, index, tid, (int)counters->cpus.at[cpu]);
	if (fd < 0 && lacks_hardware(event, errno) && ++*lacking < counters->cpus.count)
		return NULL;
	if (fd < 0)
		return errno == ESRCH || (errno == ENODEV && event->type == PERF_TYPE_SOFTWARE)
		               ? NULL /* the thread has ended, or the CPU is offline */
		               : explain_refusal(counters, event);
	vec_push(&counters->all, {fd, index});
	if (event->only_in_kernel && counters->kernel_hidden)
		return error_hint(
		        error_new("cannot count %s: they happen in the kernel, which this "
		                  "user may not sample",
		                  event->name),
		        "run as root, or use --wall to see where threads wait");

	uint32_t *owner = &counters->ring_owners.at[cpu];
	if (*owner == NO_ID) {
		if (!rings_add(&counters->rings, fd, counters->ring_size))
			return error_hint(
			        error_errno("cannot lock memory for perf_event's samples"),
			        "raise the limit with ulimit -l");
		*owner = counters->all.count - 1;
	} else if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, counters->all.at[*owner].fd) < 0) {
		return error_errno("cannot share a buffer for %s", event->name);
	}
	uint64_t id;
	if (ioctl(fd, PERF_EVENT_IOC_ID, &id) < 0 ||
	    (!counters->settings->command && ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) < 0))
		return error_errno("cannot start sampling %s", event->name);
	*map_slot(&counters->event_of_id, id) = index;
	return NULL;
}

static struct error *add_on_each_cpu(struct counters *counters, uint32_t event, pid_t tid)
{
	uint32_t lacking = 0;
	for (size_t cpu = 0; cpu < counters->cpus.count; cpu++)
		TRY(add_counter(counters, event, tid, cpu, &lacking));
	if (lacking)
		counters->cpus_lacking.at[event] = lacking;
	return NULL;
}

struct error *counters_add_thread(struct counters *counters, pid_t tid)
{
	if (needs_tracker(counters))
		TRY(add_on_each_cpu(counters, NO_ID, tid));
	for (uint32_t event = 0; event < counters->settings->events.count; event++)
		TRY(add_on_each_cpu(counters, event, tid));
	return NULL;
}

static struct error *init_with_rings(struct counters *counters,
                                     const struct record_settings *settings, pid_t tid, size_t size)
{
	const struct register_layout *registers = register_layout_for(host_machine(), sizeof(long));
	/* Asked for its fixed period, a software event would give a sample every time. */
	uint64_t period = settings->event_period ? 0 : PERF_SAMPLE_PERIOD;
	*counters = (struct counters){
	        .settings = settings,
	        .layout = {.sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP |
	                                  PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
	                                  PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER |
	                                  PERF_SAMPLE_STACK_USER | period,
	                   .user_registers = registers ? registers->perf_mask : 0,
	                   .period = settings->event_period,
	                   .sample_id_all = true,
	                   .machine = host_machine()},
	        .counts_lost = true,
	        .ring_size = size,
	        .stack_copy = MIN(size / SAMPLES_IN_RING, LARGEST_SAMPLE) - SAMPLE_OVERHEAD,
	};
	if (!registers)
		return error_new("truprof cannot record on this architecture");
	cpus_list(tid, &counters->cpus);
	vec_grow(&counters->ring_owners, counters->cpus.count, 0xff);
	vec_grow(&counters->cpus_lacking, settings->events.count, 0);
	return counters_add_thread(counters, tid);
}

/* What is left of the locked-memory budget cannot be asked for, only tried. */
struct error *counters_init(struct counters *counters, const struct record_settings *settings,
                            pid_t tid)
{
	size_t size = USUAL_RING;
	while (size < LARGEST_RING && size / LARGEST_SAMPLE * settings->period_ns < RING_LASTS)
		size *= 2;
	while (size > ASSURED_RING && size * sysconf(_SC_NPROCESSORS_ONLN) > ALL_RINGS)
		size /= 2;
	for (;; size /= 2) {
		struct error *error = init_with_rings(counters, settings, tid, size);
		bool lacks_memory = error && counters->all.count &&
		                    (error->number == EPERM || error->number == ENOMEM);
		if (!lacks_memory || size == SMALLEST_RING)
			return error;
		error_destroy(error);
		counters_deinit(counters);
	}
}

void counters_deinit(struct counters *counters)
{
	rings_deinit(&counters->rings);
	vec_each (counter, &counters->all)
		close(counter->fd);
	vec_deinit(&counters->all);
	vec_deinit(&counters->cpus);
	vec_deinit(&counters->ring_owners);
	vec_deinit(&counters->cpus_lacking);
	map_deinit(&counters->event_of_id);
}

struct counter_totals counters_read(const struct counters *counters, uint32_t event)
{
	struct counter_totals totals = {0};
	vec_each (counter, &counters->all) {
		struct {
			uint64_t value, enabled, running, lost;
		} reading = {0};
		if (counter->event != event || read(counter->fd, &reading, sizeof(reading)) <= 0)
			continue;
		totals.value += reading.value;
		totals.lost += reading.lost;
		totals.enabled_ns += reading.enabled;
		totals.running_ns += reading.running;
	}
	/* Each CPU's counter is enabled wherever the thread is, and runs only on its own CPU. */
	totals.enabled_ns /= MAX(counters->rings.count, 1);
	/* Time on the CPUs that lack the event cannot be told from time without a turn. */
	if (counters->cpus_lacking.at[event])
		totals.enabled_ns = totals.running_ns;
	return totals;
}
