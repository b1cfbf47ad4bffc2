#include "analysis/quality.h"

struct quality quality_of(const struct profile *profile)
{
	struct quality quality = {0};
	AUTO(free) bool *is_cut = NEW_ARRAY(bool, profile->stacks.count);
	for (size_t id = 0; id < profile->stacks.count; id++) {
		struct profile_stack stack = profile->stacks.at[id];
		is_cut[id] = stack.parent == NO_ID ? stack.location == NO_ID : is_cut[stack.parent];
	}
	vec_each (sample, &profile->samples) {
		if (profile->events.at[sample->event].exact)
			continue;
		uint32_t location = profile->stacks.at[sample->stack].location;
		quality.samples = add_capped(quality.samples, sample->count);
		if (is_cut[sample->stack])
			quality.cut_stacks = add_capped(quality.cut_stacks, sample->count);
		if (location == NO_ID || profile->locations.at[location].frame == NO_ID)
			quality.unplaced_samples =
			        add_capped(quality.unplaced_samples, sample->count);
	}
	bool sampled = false;
	vec_each (event, &profile->events)
		sampled |= !event->exact;
	if (!sampled)
		quality.samples = quality.unplaced_samples = UNKNOWN;
	if (!sampled || profile->run.callers_from != CALLERS_FROM_STACKS)
		quality.cut_stacks = UNKNOWN;
	return quality;
}
