/* One thread, as the poller and its two parts see it. */
#pragma once

#include "capture/wakeup.h"

/** The registers of an earlier sleep in the same place. */
struct known_sleep {
	uint32_t place;
	struct registers registers;
};

struct watch {
	struct task_ids task;
	struct thread_files files;
	struct task_status status;
	struct progress progress;
	uint64_t looked_at, next_look;
	uint64_t active_at; /* when it was last seen to have run */

	struct {
		uint64_t charged_ns;
		struct progress at_stop;
		struct wakeup wakeup;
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
