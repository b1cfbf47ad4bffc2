#include "capture/running.h"

#include <sys/syscall.h>

#include "base/clock.h"
#include "capture/maps.h"

/* Reading a process's mappings may take this share of the time, as 1 in so many. */
enum { MAPS_SHARE = 10 };
/* How much CPU time may wait for a fairer sample. */
enum { MOST_CARRIED_NS = 5000000 };

void running_look(struct session *session, struct stop_client *client, struct watch *watch,
                  uint64_t now)
{
	/* A thread that has waited for a CPU since its last stop has nothing new to show. */
	if (now < watch->running.rest_until ||
	    progress_equal(watch->progress, watch->running.at_stop))
		return;
	wakeup_before_stop(&watch->running.wakeup, &watch->files, &watch->status);
	if (tracer_stop(session->tracer, client, watch->task, &watch->status, (struct reach){0}) !=
	    STOP_REFUSED)
		return;
	const char *why = tracer_refusal(watch->task.tid);
	watch->running.rest_until = now + 16 * session->settings->period_ns;
	watch->running.refused_ns += watch->progress.cpu_ns - watch->running.charged_ns;
	watch->running.charged_ns = watch->progress.cpu_ns;
	if (watch->running.refused_ns > 16 * session->settings->period_ns)
		profile_note(session->profile, "%s was not sampled: %s", watch->status.name, why);
}

/* Nothing tells us when a library takes another's place, so look once the thread runs again. */
static bool mappings_held(struct session *session, struct watch *watch, const struct stop *stop)
{
	uint64_t start = clock_now();
	if (stop->snapshot.remapped || start < watch->running.maps_checked_until)
		return true;
	uint64_t cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
	bool replaced = maps_refresh(session->converter, watch->task) == MAPS_REPLACED;
	watch->running.maps_checked_until =
	        start + MAPS_SHARE * (clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before);
	return !replaced;
}

/*
 * To read a CPU clock, the kernel charges the thread, and may then find that its turn is over. So a
 * thread waits for a CPU in such a call far more often than it runs there.
 */
static bool gave_way_at_clock(const struct watch *watch, const struct stop *stop)
{
	long number = stop->call.number;
	clockid_t clock = (clockid_t)stop->call.arguments[0];
	bool of_cpu =
	        clock < 0 || clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID;
	return stop->in_call.turns > watch->progress.turns &&
	       (number == SYS_getrusage || number == SYS_times ||
	        (number == SYS_clock_gettime && of_cpu));
}

void running_take_stop(struct session *session, struct watch *watch, struct stop *stop)
{
	struct progress progress = watch->progress;
	thread_progress(&watch->files, &progress);
	/* It may have its next turn already, and must not seem to have waited since. */
	watch->running.at_stop =
	        (struct progress){.cpu_ns = progress.cpu_ns, .turns = watch->progress.turns};
	watch->running.rest_until = stop->rest_until;
	bool just_woken = wakeup_take_stop(&watch->running.wakeup, stop);
	/* After an exec from another thread, the id stands for that one. */
	watch->running.charged_ns = MIN(watch->running.charged_ns, progress.cpu_ns);
	if (progress.cpu_ns == watch->running.charged_ns || stop->stack == NO_ID || just_woken ||
	    !mappings_held(session, watch, stop))
		return;

	uint64_t weight = progress.cpu_ns - watch->running.charged_ns;
	if (weight < MOST_CARRIED_NS && gave_way_at_clock(watch, stop))
		return;

	struct task_status status;
	if (stop->snapshot.remapped && thread_status(&watch->files, &status))
		tasks_rename(&session->converter->tasks, watch->task, status.name);
	struct raw_sample *sample = &stop->snapshot.sample;
	sample->event = session->clock_event;
	sample->weight = weight;
	watch->running.charged_ns = progress.cpu_ns;
	converter_add(session->converter, sample, stop->stack);
}
