/* Narrows a profile to some of its samples. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/** A sample must pass each test that is given, and passes a list by fitting any item of it. */
struct filter {
	string_vec focus;              /* functions, one of which is in the stack */
	string_vec ignore;             /* functions, none of which is in the stack */
	string_vec threads, processes; /* ids, names or patterns */
	string_vec runs;               /* names or patterns */
	bool by_time;                  /* needs a profile that has kept its times */
	uint64_t from_ns, until_ns;
};

/**
 * Drops the other samples, and adds a note of how much is left. Call counts and the costs of arcs
 * are of the whole run, so they go too.
 */
MUST_USE struct error *filter_apply(const struct filter *filter, struct profile *profile);
