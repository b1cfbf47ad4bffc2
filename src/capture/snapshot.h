/* Follows the stack of a thread that stands still, straight from its memory. */
#pragma once

#include "process/converter.h"

/** The walk's locations are in the converter, until its next walk. */
struct snapshot {
	struct raw_sample sample;
	enum walk_end end;
	bool went_far; /* it needed more than the `near` bytes above the stack pointer */
	bool remapped; /* it met mappings that were not known */
};

/** Give `snapshot->sample` its task, layout and registers first. */
void snapshot_walk(struct snapshot *snapshot, struct converter *converter, size_t near);
