/* The flat table of a profile, and the arcs between its rows. */
#pragma once

#include "analysis/call_tree.h"

struct table_row {
	struct cost self;
	/**
	 * Counts a sample once, however deep the recursion. The weight is UNKNOWN where callers are
	 * not known. Only a total from stacks has samples.
	 */
	struct cost total;
	uint64_t calls; /* or UNKNOWN */
	uint32_t cycle; /* where totals come from arcs, the cycle that it is in, from 1; or 0 */
	uint32_t rank;  /* its place in `order`, or NO_ID if there is nothing to say of it */
};

struct table_arc {
	uint32_t caller; /* a group, or NO_ID for outside any known function */
	uint32_t callee;
	struct cost total; /* as in a row */
	uint64_t calls;    /* or UNKNOWN */
};

enum table_sort { SORT_BY_SELF, SORT_BY_TOTAL, SORT_BY_CALLS };

struct table {
	struct groups groups;
	struct call_tree tree;
	struct cost whole;
	/** How the totals of rows and arcs are known. Estimates must be shown as such. */
	enum callers_from totals_from;
	bool has_calls;
	VEC(struct table_row) rows; /* by group */
	enum table_sort sort;
	id_vec order; /* groups; at first by falling self, then total, then calls */

	VEC(struct table_arc) arcs; /* after table_add_arcs; by falling total, then calls */
	bool has_arcs;
};

/** `profile` must outlive the table, and not change. */
void table_init(struct table *table, const struct profile *profile, struct view view);
/** The same for a zeroed table whose groups are made already. */
void table_fill(struct table *table);
void table_deinit(struct table *table);
DEFINE_DEINIT(table_deinit, struct table)

/** Ranks the rows anew. With `keep`, an array by group, the others are no longer listed. */
void table_rank(struct table *table, enum table_sort sort, const bool *keep);
/** Fills `arcs`, unless that is done. */
void table_add_arcs(struct table *table);

/** For a table whose totals come from arcs or are estimated: see arc_tree.c. */
void table_arc_tree(const struct table *table, struct call_tree *ret);

/** Each group's self weight for any event. Free it. */
uint64_t *table_self_of_event(const struct table *table, uint32_t event);
/** Whether the event shown has samples, and so margins. */
bool table_is_sampled(const struct table *table);
/** Half the width of the 95% interval of a cost's share; NAN where it was not sampled. */
double table_margin(const struct table *table, struct cost cost);
