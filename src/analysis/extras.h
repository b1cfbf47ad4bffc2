/* What a table can show beside its own event: the others, their ratios, and imbalance. */
#pragma once

#include "analysis/imbalance.h"

/** A ratio of fewer samples than this says nothing. */
enum { FEWEST_SAMPLES = 10 };

struct event_ratio {
	const char *key, *heading;
	bool is_share;
	uint32_t above, below; /* events */
};

struct extras {
	VEC(uint64_t *) self; /* by event, then by group; empty if there is just one event */
	VEC(struct event_ratio) ratios;
	struct imbalance imbalance;
};

void extras_init(struct extras *extras, const struct table *table);
void extras_deinit(struct extras *extras);
DEFINE_DEINIT(extras_deinit, struct extras)

/** Between a group's self costs; NAN if either has too few samples for it to mean anything. */
double extras_ratio(const struct extras *extras, const struct profile *profile,
                    const struct event_ratio *ratio, uint32_t group);
