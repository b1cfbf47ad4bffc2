/* The columns that the text table, tree and lists of arcs have in common. */
#pragma once

#include "analysis/table.h"
#include "render/grid.h"

/** Which columns go first where room is short: the highest. */
enum spare {
	SPARE_NEVER,
	SPARE_CALLS,
	SPARE_TOTAL,
	SPARE_MARGIN,
	SPARE_PLACE,
	SPARE_DETAIL,
	SPARE_EXTRA
};

/** The share of the whole, its margin, and the amount. */
void cost_columns(struct grid *grid, const struct table *table, const char *heading);
void cost_cells(struct grid *grid, const struct table *table, struct cost cost);
/** A share alone, marked if it is only an upper bound. */
void share_cell(struct grid *grid, uint64_t part, uint64_t whole, bool is_bound);
/** "Total", unless totals are estimates. */
const char *total_heading(const struct table *table);

/** The number of calls, and the cost of one. */
void calls_columns(struct grid *grid, const struct table *table);
void calls_cells(struct grid *grid, const struct table *table, uint64_t calls, struct cost total);

const char *group_heading(enum group_by by);
/** A group's name, and where it belongs. */
void group_columns(struct grid *grid, const struct groups *groups);
/** `id` may be NO_ID, for callers that are not known. `lead` and `tail` are as in grid_name. */
void group_cells(struct grid *grid, const struct table *table, uint32_t id, const char *lead,
                 const char *tail);

/** The line below a list that is `count` rows too long; nothing for 0. */
void print_more(const struct terminal *terminal, size_t count);
