/* The defects of a binary's own symbol table, found by comparing it with the map. */
#pragma once

#include "codemap/table/tools.h"

enum defect_kind {
	DEFECT_NO_TYPE,
	DEFECT_NO_SIZE,
	DEFECT_OVERLAP,
	DEFECT_INNER_LABEL,
	DEFECT_NO_SYMBOL,
	DEFECT_KIND_COUNT
};

struct defect {
	enum defect_kind kind;
	struct range range;
	const char *symbol;              /* NULL for code with none */
	const char *other;               /* the symbol that it overlaps, or NULL */
	const struct function *function; /* that holds the range's start, or NULL */
};

struct table_check {
	VEC(struct defect) defects; /* by kind, then by address */
	size_t excused;             /* defects of the C start-up files, which every program has */
	struct tool_score perf, gprof;
};

/** Release `defects` with vec_deinit. */
struct table_check table_check(struct codemap *map);
