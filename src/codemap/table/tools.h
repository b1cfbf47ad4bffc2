/* What perf and gprof make of a symbol table. */
#pragma once

#include "codemap/table/layout.h"

/** Bytes of functions. Stubs, which no symbol table names, are left out. */
struct tool_score {
	uint64_t total;
	uint64_t raw;      /* shown as addresses, or not at all */
	uint64_t misnamed; /* given to a symbol that is not their function's */
};

struct tool_score tools_score_perf(const struct codemap *map, const claim_vec *ranges);
struct tool_score tools_score_gprof(const struct codemap *map, const claim_vec *ranges);
bool tools_gprof_takes(const struct symbol *symbol);
