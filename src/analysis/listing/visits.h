/* The costs of a profile by location, in a form that counts a recursive sample once. */
#pragma once

#include "analysis/listing.h"
#include "base/map.h"

/** A location below one chain of callers, or the calls made from it. */
struct visit {
	uint64_t location;
	/** Its place in a depth-first order of the stacks, and that of the first not below it. */
	uint64_t first, end; /* both 0 for calls */
	struct listing_cost cost;
};
typedef VEC(struct visit) visit_vec;

struct visits {
	visit_vec by_location;
	VEC(struct function_location) by_function;
};

void visits_init(struct visits *visits, const struct profile *profile, uint32_t event);
void visits_deinit(struct visits *visits);

/** Appends the locations that have a cost and lie in `function`, or in code inlined into it. */
void visits_locations(const struct visits *visits, uint32_t function, id_vec *locations);
/** Gives the visits to these locations, callers before their callees. */
void visits_to(const struct visits *visits, const id_vec *locations, visit_vec *ret);

/**
 * Adds a visit to `cost`, and its self cost too if `own`. Visits must come in the order that
 * visits_to gives; `counted` starts empty, and keeps track of what each cost already includes.
 */
void visit_charge(const struct visit *visit, struct map *counted, struct listing_cost *cost,
                  bool own);

#define NO_COST ((struct listing_cost){.calls = UNKNOWN})
