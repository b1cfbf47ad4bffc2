/* A report, and its three forms. */
#pragma once

#include "analysis/table.h"
#include "render/terminal.h"

struct report {
	const struct table *table;     /* has its arcs if any are asked for */
	const struct call_tree *tree;  /* sorted; shown in place of the table. Or NULL */
	id_vec callers_of, callees_of; /* functions whose arcs are shown in place of the table */

	/* Only text is shortened. */
	size_t limit;     /* rows in a list */
	double min_share; /* of a node in the tree */
	size_t max_depth;
};

static inline bool report_shows_arcs(const struct report *report)
{
	return report->callers_of.count > 0 || report->callees_of.count > 0;
}

/** For each of the table's arcs, whether the report shows it. Free it. */
bool *report_pick_arcs(const struct report *report);

void report_text(const struct terminal *terminal, const struct report *report);
void report_json(FILE *out, const struct report *report);
void report_csv(FILE *out, const struct report *report);
