/* One thread, as the poller and its two parts see it. */
#pragma once

#include "capture/tracer.h"

/** From a thread's `schedstat`. It tells whether the thread has run. */
struct progress {
	uint64_t cpu_ns;    /* behind by up to a tick while it runs */
	uint64_t queued_ns; /* ready to run, but waiting for a CPU */
	uint64_t turns;     /* how often it has been given a CPU */
};

/** The registers of an earlier sleep in the same place. */
struct known_sleep {
	uint32_t place;
	struct registers registers;
};

struct watch {
	struct task_ids task;
	int status_fd, progress_fd;
	struct task_status status;
	struct progress progress;
	uint64_t looked_at, next_look;
	uint64_t active_at; /* when it was last seen to have run */

	struct {
		uint64_t charged_ns;
		struct progress at_stop;
		uint64_t rest_until, maps_checked_until;
		uint64_t refused_ns;
	} running;

	struct {
		struct profile_sample row; /* its stack is NO_ID unless the thread is asleep */
		struct progress since;
		uint32_t wanted_place; /* the stop that is under way is for this one; or 0 */
		VEC(struct known_sleep) known;
	} sleeping;
};

/** False if the thread is gone. */
bool watch_read_progress(const struct watch *watch, struct progress *ret);

static inline bool progress_equal(struct progress a, struct progress b)
{
	return a.cpu_ns == b.cpu_ns && a.turns == b.turns;
}
