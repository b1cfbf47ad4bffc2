/* A profile as callgrind has it: the costs of lines, and of the calls made from them. */
#pragma once

#include "analysis/groups.h"

struct callgrind_row {
	/* Groups by function. `groups.cut` also stands for callers that are not known. */
	uint32_t function;
	uint32_t callee; /* NO_ID for the line's own cost */
	uint32_t file, line;
	uint64_t calls; /* UNKNOWN where stacks show a call that was not counted */
	size_t costs;   /* its first in `costs` */
};

struct callgrind_rows {
	struct groups groups;
	VEC(struct callgrind_row) all; /* those of a function are together */
	u64_vec costs;                 /* for each row, one for each of the profile's events */
	struct index index;
	struct map counted; /* by caller and callee, a row that has their count */
};

void callgrind_rows_init(struct callgrind_rows *rows, const struct profile *profile,
                         bool no_inline);
void callgrind_rows_deinit(struct callgrind_rows *rows);
DEFINE_DEINIT(callgrind_rows_deinit, struct callgrind_rows)
