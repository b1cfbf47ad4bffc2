/* Opens perf_event counters, and says why where that fails. */
#pragma once

#include "capture/ring.h"
#include "capture/session.h"

struct counter {
	int fd;
	uint32_t event; /* among the settings', or NO_ID for one that only tells of tasks and
	                   mappings */
};

/** One counter for each event, CPU and thread attached to. Those of a CPU share its ring. */
struct counters {
	const struct record_settings *settings;
	struct perf_layout layout;
	bool kernel_hidden;
	bool counts_lost; /* the kernel is new enough to tell how many records it dropped */
	size_t ring_size, stack_copy;
	ring_vec rings;
	id_vec cpus;
	id_vec ring_owners;  /* for each of those: an index into `all`, or NO_ID */
	id_vec cpus_lacking; /* by event: how many cannot count it, as where cores are of two kinds
	                      */
	VEC(struct counter) all;
	struct map event_of_id;
};

/** Follows `tid` and all that it starts: from its next exec, if the settings have a command. */
MUST_USE struct error *counters_init(struct counters *counters,
                                     const struct record_settings *settings, pid_t tid);
/** A thread that has ended is no error. */
MUST_USE struct error *counters_add_thread(struct counters *counters, pid_t tid);
void counters_deinit(struct counters *counters);

struct counter_totals {
	uint64_t value, lost;
	uint64_t enabled_ns, running_ns; /* it runs for less where events take turns */
};

struct counter_totals counters_read(const struct counters *counters, uint32_t event);
