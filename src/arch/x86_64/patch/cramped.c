/*
 * A function of one byte can do without a jump at its entry if all that leads to it can be
 * diverted. This finds those for which that is not so.
 */
#include "arch/x86_64/patch/planner.h"

void cramped_expose(struct planner *planner, uint64_t entry)
{
	planner->input->functions.at[patch_function_at(planner->input, entry)].exposed = true;
}

/* A call at a function's end does not return. */
static bool is_run_into(const struct planner *planner, uint64_t entry)
{
	for (uint64_t at = entry - 1; entry - at <= LONGEST_INSTRUCTION; at--) {
		if (*mark_at(planner, at) & MARK_START) {
			struct shape shape = shape_at(planner, at);
			return at + shape.size == entry && shape_falls_through(shape) &&
			       shape.control != CONTROL_CALL;
		}
	}
	return false;
}

/* A pointer in a packed structure may start at any byte. */
static void search_data(struct planner *planner, struct patch_region region)
{
	uint32_t word;
	for (uint64_t i = 0; i + sizeof(word) <= region.bytes.size; i++) {
		if (region.address + i == planner->low) {
			i = vec_last(&planner->input->extents)->end - region.address - 1;
			continue;
		}
		memcpy(&word, region.bytes.at + i, sizeof(word));
		if (word - planner->low < planner->high - planner->low && is_cramped(planner, word))
			cramped_expose(planner, word);
	}
}

void cramped_survey(struct planner *planner)
{
	struct patch_input *input = planner->input;
	bool all_decoded = true, any_left = false;
	vec_each (function, &input->functions)
		all_decoded &= function->outcome != PATCH_FOREIGN;
	vec_each (function, &input->functions) {
		if (!is_cramped(planner, function->entry))
			continue;
		function->exposed |= !all_decoded || is_run_into(planner, function->entry) ||
		                     shape_at(planner, function->entry).control != CONTROL_RETURN;
		any_left |= !function->exposed;
	}
	if (any_left)
		vec_each (region, &input->regions)
			search_data(planner, *region);
}
