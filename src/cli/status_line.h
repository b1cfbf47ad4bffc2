/* Shows on a terminal that a recording is under way, without getting in the command's way. */
#pragma once

#include "capture/session.h"
#include "cli/progress.h"

/** Zero-initialise it. */
struct status_line {
	unsigned rows;  /* of the terminal, while its last one is ours; otherwise 0 */
	bool withdrawn; /* the command draws on the terminal itself */
	uint64_t next_draw;
	struct progress *progress;
};

/** A recording's `tell`, for a struct status_line. */
void status_line_tell(void *context, enum record_phase phase, const struct profile *profile);
