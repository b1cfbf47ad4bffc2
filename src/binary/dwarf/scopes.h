/* The functions of a unit, and the calls inlined into them. */
#pragma once

#include "binary/dwarf/unit.h"

struct dw_inlined {
	uint64_t entry_offset;
	uint32_t outer; /* the call that it lies within, or NO_ID */
};

struct dw_function {
	uint64_t entry_offset;
	const struct dw_span *ranges; /* the first holds the entry point */
	size_t range_count;
	const struct dw_inlined *calls; /* NULL until dw_innermost_call reads them */
	struct dw_spans call_spans;
};

struct dw_functions {
	struct dw_function *at;
	struct dw_spans spans; /* each owner is a place in `at` */
};

/** The unit's out-of-line functions that have live code. */
const struct dw_functions *dw_functions_of(struct dw_unit *unit);
/** The place in the function's `calls` of the innermost one at `address`, or NO_ID. */
uint32_t dw_innermost_call(const struct dw_unit *unit, struct dw_function *function,
                           uint64_t address);
