/* The tables of one thread in the Firefox Profiler's format, which keeps them by column. */
#pragma once

#include "analysis/call_tree.h"
#include "render/json.h"

enum firefox_category { CATEGORY_OTHER, CATEGORY_USER, CATEGORY_KERNEL, CATEGORY_COUNT };

/** Each map's entries are the rows of a table. Initialise as {.lines = ..., .tree = ...}. */
struct firefox_tables {
	const struct groups *lines; /* BY_LINE */
	const struct call_tree *tree;
	struct map stacks;      /* by node */
	struct map frames;      /* by group */
	struct map functions;   /* by the group of one of its lines */
	struct map first_lines; /* that group, by function */
	struct map resources;   /* by binary */
	struct interner strings;
};

/** The row of the stack table for a node of the tree, which is added if need be. */
uint32_t firefox_tables_stack(struct firefox_tables *tables, uint32_t node);
/** Writes them as members of the thread's object. */
void firefox_tables_put(struct firefox_tables *tables, struct json *json);
void firefox_tables_deinit(struct firefox_tables *tables);
DEFINE_DEINIT(firefox_tables_deinit, struct firefox_tables)

const char *firefox_library_name(const struct profile *profile, uint32_t binary);
