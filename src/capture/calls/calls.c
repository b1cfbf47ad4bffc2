#include <errno.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/calls/counter.h"
#include "capture/proc.h"

/* A thread in vfork cannot stop, and one whose parent was killed is never told of. */
#define LONGEST_HOLD (100 * NS_PER_MS)

static void let_go(struct call_counter *counter)
{
	counter->letting_go = true;
	vec_each (image, &counter->images)
		if ((*image)->threads)
			vec_each (module, &(*image)->modules)
				module_silence(module, *image);
}

static void interrupt_all(const struct call_counter *counter)
{
	vec_each (task, &counter->tasks)
		ptrace(PTRACE_INTERRUPT, (*task)->ids.tid, 0, 0);
}

void counter_give_up(struct call_counter *counter, struct error *why)
{
	AUTO(error_destroy) struct error *error = why;
	if (!error || counter->failed)
		return;
	counter->failed = true;
	AUTO(free)
	char *message = mem_printf("calls are not counted: %s%s%s", error->message,
	                           error->hint ? "; " : "", error->hint ? error->hint : "");
	profile_note(counter->session->profile, "%s", message);
	if (counter->session->settings->quiet)
		counter->session->settings->warn("%s", message);
	let_go(counter);
}

void counter_tally(struct call_counter *counter, const struct image *image)
{
	if (!counter->letting_go && !tally_image(&counter->tally, &counter->subjects, image))
		counter_give_up(
		        counter,
		        error_hint(
		                error_new("a thread had more than %d pairs of call site and callee",
		                          ARC_CAPACITY),
		                "narrow it with --calls-binary or --calls-function"));
}

void counter_hold_for_others(struct call_counter *counter, struct task *task)
{
	interrupt_all(counter);
	tracer_hold(task, W_STOPCODE(PTRACE_EVENT_STOP << 8 | SIGTRAP));
}

/* Whether the thread is held for something that will not come. */
static bool waits_in_vain(const struct call_counter *counter, const struct task *task, uint64_t now)
{
	if (counter->letting_go)
		return counter->tasks.count == 1 || now >= task->held_since + LONGEST_HOLD;
	if (now < task->held_since + LONGEST_HOLD)
		return false;
	pid_t process = (pid_t)proc_field(task->ids.tid, "status", "Tgid", 10);
	pid_t parent = (pid_t)proc_field(task->ids.tid, "status", "PPid", 10);
	return process == (pid_t)task->ids.tid && !task_find(counter, parent) && parent != getpid();
}

static uint64_t keep_times(struct sampler *timer, uint64_t now)
{
	struct call_counter *counter =
	        (void *)((char *)timer - offsetof(struct call_counter, timer));
	uint64_t next = NEVER;
	for (size_t i = counter->tasks.count; i-- > 0;) {
		struct task *task = counter->tasks.at[i];
		if (task->call.deadline > now)
			next = MIN(next, task->call.deadline);
		else if (task->call.deadline)
			ptrace(PTRACE_INTERRUPT, task->ids.tid, 0, 0);
		if (!task->held_status || !waits_in_vain(counter, task, now))
			continue;
		if (!counter->letting_go)
			counter_give_up(counter,
			                error_new("a process was killed in the midst of fork"));
		tracer_release(counter, task);
	}
	return next;
}

static void stop_timer(struct sampler *timer)
{
	(void)timer;
}

struct error *calls_start(struct session *session)
{
	enum {
		OPTIONS = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK |
		          PTRACE_O_TRACEVFORK | PTRACE_O_TRACEEXEC | PTRACE_O_TRACEEXIT
	};
	const struct patcher *patcher = host_patcher();
	if (!patcher)
		return error_hint(error_new("calls can be counted only on x86-64"),
		                  "leave out --calls, or build the program with -pg");
	TRY(proc_check());
	if (ptrace(PTRACE_SEIZE, session->pid, 0, OPTIONS) < 0)
		return error_hint(
		        error_errno("cannot count calls, which needs ptrace"),
		        "a debugger, a seccomp filter or kernel.yama.ptrace_scope may be in the "
		        "way; leave out --calls to sample only");
	struct call_counter *counter = session->calls = NEW(struct call_counter);
	*counter = (struct call_counter){
	        .stubs = {samples_leave_stub},
	        .timer = {.advance = keep_times, .destroy = stop_timer},
	        .session = session,
	        .patcher = patcher,
	        .tracee = patcher->tracee,
	};
	struct task *command = task_add(counter, session->pid);
	command->announced = command->started = true;
	session->converter->stubs = &counter->stubs;
	vec_push(&session->samplers, &counter->timer);
	return NULL;
}

void calls_finish(struct call_counter *counter, bool promptly)
{
	vec_each (image, &counter->images) {
		if ((*image)->threads) {
			modules_read_slots(*image);
			counter_tally(counter, *image);
		}
	}
	if (!counter->failed)
		let_go(counter);
	for (size_t i = counter->tasks.count; i-- > 0;)
		if (counter->tasks.at[i]->held_status)
			tracer_release(counter, counter->tasks.at[i]);
	if (promptly)
		interrupt_all(counter);
	if (counter->failed)
		return;
	results_add(counter);
	notes_add(counter);
}

void calls_destroy(struct call_counter *counter)
{
	if (!counter)
		return;
	counter->letting_go = true;
	while (counter->tasks.count)
		task_remove(counter, *vec_last(&counter->tasks));
	vec_each (image, &counter->images) {
		image_deinit(*image);
		free(*image);
	}
	vec_deinit(&counter->tasks);
	vec_deinit(&counter->images);
	vec_deinit(&counter->tenancies);
	map_deinit(&counter->task_ids);
	map_deinit(&counter->latest_tenancy);
	tally_deinit(&counter->tally);
	subjects_deinit(&counter->subjects);
	free(counter);
}
