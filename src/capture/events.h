/* The events that can be sampled, by name. */
#pragma once

#include "base/error.h"
#include "base/interner.h"

struct event {
	const char *name;
	uint32_t type; /* with `config`, as in perf_event_attr */
	uint64_t config;
	bool only_in_kernel;
};
typedef VEC(struct event) event_vec;

/** Each of `lists` has names between commas. With none, it is CPU time. Names go into `texts`. */
MUST_USE struct error *events_parse(const string_vec *lists, struct interner *texts,
                                    event_vec *ret);
/** Whether it measures CPU time, in nanoseconds. */
bool event_is_clock(const struct event *event);
