#include "capture/wakeup.h"

#include <sched.h>

#include "capture/interrupted.h"

bool wakeup_still_asleep(const struct wakeup *wakeup, struct progress progress)
{
	return wakeup->asleep && progress.turns && progress_equal(progress, wakeup->progress);
}

bool wakeup_look(struct wakeup *wakeup, const struct task_status *status, struct progress progress)
{
	wakeup->asleep = status->state != 'R' || wakeup_still_asleep(wakeup, progress);
	wakeup->progress = progress;
	return !wakeup->asleep;
}

void wakeup_before_stop(struct wakeup *wakeup, struct thread_files *files,
                        const struct task_status *status)
{
	struct switches before = wakeup->switches, now = thread_switches(files);
	/* The last stop counts as a sleep too. */
	wakeup->slept = now.slept > before.slept + 1;
	wakeup->displaced = now.preempted != before.preempted && status->cpu == sched_getcpu();
	wakeup->switches = now;
}

bool wakeup_take_stop(struct wakeup *wakeup, const struct stop *stop)
{
	bool was_queued = stop->in_call.turns > wakeup->progress.turns;
	/* The stop is a sleep too, from which it may not have run by the next look. */
	wakeup->progress = stop->in_call;
	wakeup->asleep = stop->in_call.turns;
	return was_queued && wakeup->slept &&
	       (!wakeup->displaced || interrupted_only_waits(&stop->call));
}
