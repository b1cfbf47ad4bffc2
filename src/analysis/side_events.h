/* The events that a table is not sorted by, and the usual ratios between events. */
#pragma once

#include "analysis/table.h"

struct event_ratio {
	const char *key, *heading;
	bool is_share;
	uint32_t above, below; /* events */
};

struct side_events {
	VEC(uint64_t *) self; /* by event, then by group; empty if there is just one event */
	VEC(struct event_ratio) ratios;
};

void side_events_init(struct side_events *events, const struct table *table);
void side_events_deinit(struct side_events *events);
DEFINE_DEINIT(side_events_deinit, struct side_events)

/** Between a group's self costs; NAN if either has too few samples for it to mean anything. */
double side_events_ratio(const struct side_events *events, const struct profile *profile,
                         const struct event_ratio *ratio, uint32_t group);
