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

/** The function that holds `start`, or else the first that has code before `end`, or NULL. */
struct dw_function *dw_function_within(struct dw_unit *unit, uint64_t start, uint64_t end);
/** The place in the function's `calls` of the innermost one at `address`, or NO_ID. */
uint32_t dw_innermost_call(const struct dw_unit *unit, struct dw_function *function,
                           uint64_t address);
