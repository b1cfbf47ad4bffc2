#include "capture/accounting.h"

#include <sys/resource.h>

#include "base/clock.h"

void accounting_start(struct accounting *accounting, const struct session *session)
{
	*accounting = (struct accounting){0};
	if (!session->settings->command)
		accounting_update(accounting, session);
	accounting->at_start = accounting->latest;
}

void accounting_update(struct accounting *accounting, const struct session *session)
{
	struct task_status status;
	if (proc_status(session->pid, &status))
		accounting->latest = status.time;
}

static uint64_t nanoseconds(struct timeval time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_usec * UINT64_C(1000);
}

static uint64_t excess(uint64_t value, uint64_t over)
{
	return value > over ? value - over : 0;
}

void accounting_finish(struct accounting *accounting, const struct session *session,
                       bool command_ended)
{
	if (session->clock_event == NO_ID)
		return;
	struct rusage usage;
	if (command_ended && getrusage(RUSAGE_CHILDREN, &usage) == 0)
		accounting->latest =
		        (struct cpu_time){nanoseconds(usage.ru_utime), nanoseconds(usage.ru_stime)};
	else
		accounting_update(accounting, session);
	uint64_t system = excess(accounting->latest.system_ns, accounting->at_start.system_ns);
	uint64_t charged =
	        system + excess(accounting->latest.user_ns, accounting->at_start.user_ns);
	/* A small excess is the time that a hypervisor took; a large one is that of orphans. */
	if (session->counted_ns > charged + charged / 10)
		charged = session->counted_ns;

	struct profile *profile = session->profile;
	uint64_t missing = excess(charged, profile->events.at[session->clock_event].total);
	profile->run.unseen_system_ns = session->kernel_hidden ? MIN(system, missing) : 0;
	profile->run.unsampled_ns = missing - profile->run.unseen_system_ns;
}
