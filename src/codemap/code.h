/* Reading the instructions of a map's binary. */
#pragma once

#include "codemap/survey.h"

/** The bytes of `range`, as far as the file has them. */
struct code_run code_in(const struct codemap *map, struct range range);
void code_advance(struct code_run *run, size_t size);
/** Decodes the first instruction of `run` and steps over it. False if there is none. */
bool code_next(const struct codemap *map, struct code_run *run, struct instruction *ret);
/** Steps over one unit of padding, if `run` starts with one. */
bool code_next_padding(const struct codemap *map, struct code_run *run);
/** The first address of `range` that is not padding; its end if there is none. */
uint64_t code_skip_padding(const struct codemap *map, struct range range);
/** Whether `range` decodes, from end to end, to what a compiler or a person would write. */
bool code_is_plausible(const struct codemap *map, struct range range);
/** Whether a compiler or a person would write it. */
bool code_is_usual(const struct codemap *map, const struct instruction *instruction);

static inline bool code_is_padding(const struct codemap *map, struct range range)
{
	return code_skip_padding(map, range) == range.end;
}
