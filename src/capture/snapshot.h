/* Follows the stack of a thread that stands still, straight from its memory. */
#pragma once

#include "process/converter.h"

/** What perf_event's copy of a stack would hold. All 0 where that is of no interest. */
struct reach {
	size_t size;   /* from the stack pointer up */
	uint64_t hole; /* a page at which a copy from below it ends; or 0 */
};

/** The walk's locations are in the converter, until its next walk. */
struct snapshot {
	struct raw_sample sample;
	enum walk_end end;
	bool went_far; /* it needed more than what is within `near` */
	bool remapped; /* it met mappings that were not known */
};

/** Give `snapshot->sample` its task, layout and registers first. */
void snapshot_walk(struct snapshot *snapshot, struct converter *converter, struct reach near);
