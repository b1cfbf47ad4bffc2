#include "render/report.h"

bool *report_pick_arcs(const struct report *report)
{
	const struct table *table = report->table;
	AUTO(free) bool *as_callee = NEW_ARRAY(bool, table->rows.count);
	AUTO(free) bool *as_caller = NEW_ARRAY(bool, table->rows.count);
	vec_each (function, &report->callers_of)
		as_callee[*function] = true;
	vec_each (function, &report->callees_of)
		as_caller[*function] = true;
	bool *picked = NEW_ARRAY(bool, table->arcs.count);
	for (size_t i = 0; i < table->arcs.count; i++) {
		const struct table_arc *arc = &table->arcs.at[i];
		picked[i] = !report_shows_arcs(report) || as_callee[arc->callee] ||
		            (arc->caller != NO_ID && as_caller[arc->caller]);
	}
	return picked;
}
