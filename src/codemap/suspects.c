/*
 * Finds the cold parts of stripped code. A compiler writes a part's FDE right after its
 * function's, which makes a suspect; a jump from the function that is no tail call confirms it.
 */
#include "codemap/code.h"

void suspects_add(struct codemap *map, struct suspect suspect)
{
	struct suspects *suspects = &map->suspects;
	if (map_get(&suspects->by_whole, suspect.whole.start) != NO_ID)
		return;
	/* A part has no parts. With no chains, the order of examination does not matter. */
	uint32_t before = map_get(&suspects->by_part, suspect.whole.start);
	if (before != NO_ID && suspects->all.at[before].has_frame)
		return;
	if (before != NO_ID)
		suspects->all.at[before].examined = true;
	*map_slot(&suspects->by_part, suspect.part.start) = suspects->all.count;
	*map_slot(&suspects->by_whole, suspect.whole.start) = suspects->all.count;
	vec_push(&suspects->all, suspect);
}

/* `plainly`: a jump counts even if it could be a tail call. */
static bool jumps_into(const struct codemap *map, struct claim from, struct claim to, bool plainly)
{
	struct code_run run = code_in(map, (struct range){from.start, from.end});
	for (struct instruction instruction; code_next(map, &run, &instruction);)
		if (instruction_jumps(&instruction) && instruction.target >= to.start &&
		    instruction.target < to.end &&
		    (plainly || instruction.control == CONTROL_BRANCH ||
		     instruction.target > to.start))
			return true;
	return false;
}

static void examine(struct codemap *map, uint32_t index)
{
	struct suspect *suspect = index == NO_ID ? NULL : &map->suspects.all.at[index];
	if (!suspect || suspect->examined)
		return;
	suspect->examined = true;
	if (jumps_into(map, suspect->whole, suspect->part, suspect->has_frame) ||
	    jumps_into(map, suspect->part, suspect->whole, false))
		survey_join(map, suspect->part.function, suspect->whole.function);
}

void suspects_examine(struct codemap *map, const struct function *function)
{
	examine(map, map_get(&map->suspects.by_part, function->entry));
	examine(map, map_get(&map->suspects.by_whole, function->entry));
}

void suspects_examine_all(struct codemap *map)
{
	for (size_t i = 0; i < map->suspects.all.count; i++)
		examine(map, i);
}

void suspects_deinit(struct suspects *suspects)
{
	vec_deinit(&suspects->all);
	map_deinit(&suspects->by_part);
	map_deinit(&suspects->by_whole);
}
