/* How far a profile can be trusted. */
#pragma once

#include "profile/profile.h"

/** Each is UNKNOWN where the profile cannot tell. */
struct quality {
	uint64_t samples;          /* that the next two are among */
	uint64_t cut_stacks;       /* samples whose stack does not reach its root */
	uint64_t unplaced_samples; /* that fell in no known function */
};

/** Over the samples of all events. */
struct quality quality_of(const struct profile *profile);
