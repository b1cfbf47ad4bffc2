/* Sums profiles, one at a time. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/** Takes the samples of a merge in place of the profile, so that they need not stay in memory. */
struct sample_sink {
	void (*add)(void *context, const struct profile_sample *sample);
	void *context;
};

/** Initialise as {.sum = an empty profile}, with a sink or not. */
struct merger {
	struct profile *sum;
	struct sample_sink sink;
	uint64_t parts;
	bool counts_calls;
};

/**
 * Adds `part`, which must have the same events and the same kind of callers as those before it.
 * Its threads are marked as being of the run `name`, unless they have a run or `name` is NULL.
 */
MUST_USE struct error *merger_add(struct merger *merger, const struct profile *part,
                                  const char *name);
