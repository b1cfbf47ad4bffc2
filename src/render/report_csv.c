#include "analysis/extras.h"
#include "render/csv.h"
#include "render/report.h"

static void group_headings(struct csv *csv, enum group_by by)
{
	static const char *const headings[] = {
	        [BY_FUNCTION] = "name,symbol,module,binary,address,size,evidence,inlined",
	        [BY_LINE] = "name,symbol,module,binary,address,size,evidence,inlined,file,line",
	        [BY_THREAD] = "name,tid,pid,run",
	        [BY_PROCESS] = "name,pid,run",
	};
	csv_plain(csv, by < COUNT_OF(headings) && headings[by] ? headings[by] : "name");
}

static void function_fields(struct csv *csv, const struct groups *groups, uint32_t id)
{
	const struct profile_function *known = group_function(groups, id);
	struct profile_function function = known ? *known : profile_imported_function(NO_ID, NO_ID);
	csv_string(csv, profile_text(groups->profile, function.symbol));
	csv_string(csv, profile_text(groups->profile, function.module));
	csv_string(csv, group_binary(groups, id));
	csv_address(csv, function.address);
	csv_uint(csv, function.size);
	csv_plain(csv, known ? evidence_name(function.evidence) : "");
	csv_plain(csv, function.inlined ? "true" : "false");
}

static void group_fields(struct csv *csv, const struct groups *groups, uint32_t id)
{
	const struct group *group = &groups->all.at[id];
	struct profile_thread thread = group_thread(groups, group);
	enum group_by by = groups->view.by;
	csv_string(csv, group->name);
	if (by == BY_FUNCTION || by == BY_LINE)
		function_fields(csv, groups, id);
	if (by == BY_LINE) {
		csv_string(csv, profile_text(groups->profile, group->file));
		csv_uint(csv, group->line ? group->line : UNKNOWN);
	}
	if (by == BY_THREAD)
		csv_uint(csv, widen_id(thread.tid));
	if (by == BY_THREAD || by == BY_PROCESS) {
		csv_uint(csv, widen_id(thread.pid));
		csv_string(csv, profile_text(groups->profile, thread.run));
	}
}

static const char *total_key(const struct table *table)
{
	return table->totals_from == CALLERS_ESTIMATED ? "estimated_total" : "total";
}

static void table_headings(struct csv *csv, const struct table *table, const struct extras *extras)
{
	const struct profile *profile = table->groups.profile;
	group_headings(csv, table->groups.view.by);
	csv_plain(csv, "self");
	csv_plain(csv, total_key(table));
	csv_plain(csv, "calls,samples,margin,cycle");
	for (size_t id = 0; id < extras->self.count; id++) {
		AUTO(free)
		char *heading = mem_printf("self_%s", profile_event_name(profile, id));
		csv_string(csv, heading);
	}
	vec_each (ratio, &extras->ratios)
		csv_plain(csv, ratio->key);
	if (extras->imbalance.runs > 1)
		csv_plain(csv, "min,max,max_run");
	csv_end_line(csv);
}

static void spread_fields(struct csv *csv, const struct profile *profile, struct spread spread)
{
	csv_uint(csv, spread.least);
	csv_uint(csv, spread.most);
	csv_string(csv, profile_text(profile, spread.most_run));
}

static void write_table(struct csv *csv, const struct table *table)
{
	AUTO(extras_deinit) struct extras extras;
	extras_init(&extras, table);
	table_headings(csv, table, &extras);
	vec_each (group, &table->order) {
		const struct table_row *row = &table->rows.at[*group];
		group_fields(csv, &table->groups, *group);
		csv_uint(csv, table->groups.view.event == NO_ID ? UNKNOWN : row->self.weight);
		csv_uint(csv, row->total.weight);
		csv_uint(csv, row->calls);
		csv_uint(csv, table_is_sampled(table) ? row->self.samples : UNKNOWN);
		csv_double(csv, table_margin(table, row->self));
		csv_uint(csv, row->cycle ? row->cycle : UNKNOWN);
		vec_each (self, &extras.self)
			csv_uint(csv, (*self)[*group]);
		vec_each (ratio, &extras.ratios)
			csv_double(csv,
			           extras_ratio(&extras, table->groups.profile, ratio, *group));
		if (extras.imbalance.runs > 1)
			spread_fields(csv, table->groups.profile, extras.imbalance.rows.at[*group]);
		csv_end_line(csv);
	}
}

static void write_tree(struct csv *csv, const struct table *table, const struct call_tree *tree)
{
	csv_plain(csv, "node,parent,depth");
	group_headings(csv, table->groups.view.by);
	csv_plain(csv, "self");
	csv_plain(csv, total_key(table));
	csv_end_line(csv);
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, tree);) {
		const struct tree_node *node = &tree->nodes.at[walk.node];
		if (walk.leaving)
			continue;
		csv_uint(csv, walk.node - 1);
		csv_uint(csv, widen_id(node->parent - 1));
		csv_uint(csv, walk.depth - 1);
		group_fields(csv, &table->groups, node->group);
		csv_uint(csv, node->self.weight);
		csv_uint(csv, node->total.weight);
		csv_end_line(csv);
	}
}

static void arc_end_fields(struct csv *csv, const struct groups *groups, uint32_t id)
{
	const struct profile_function *function = id == NO_ID ? NULL : group_function(groups, id);
	csv_string(csv, id == NO_ID ? NULL : groups->all.at[id].name);
	csv_string(csv, id == NO_ID ? NULL : group_binary(groups, id));
	csv_address(csv, function ? function->address : UNKNOWN);
}

static void write_arcs(struct csv *csv, const struct report *report)
{
	const struct table *table = report->table;
	AUTO(free) bool *picked = report_pick_arcs(report);
	csv_plain(csv, "caller,caller_binary,caller_address,callee,callee_binary,callee_address");
	csv_plain(csv, total_key(table));
	csv_plain(csv, "calls");
	csv_end_line(csv);
	vec_each (arc, &table->arcs) {
		if (!picked[arc - table->arcs.at])
			continue;
		arc_end_fields(csv, &table->groups, arc->caller);
		arc_end_fields(csv, &table->groups, arc->callee);
		csv_uint(csv, arc->total.weight);
		csv_uint(csv, arc->calls);
		csv_end_line(csv);
	}
}

void report_csv(FILE *out, const struct report *report)
{
	struct csv csv = {.out = out};
	if (report->tree)
		write_tree(&csv, report->table, report->tree);
	else if (report_shows_arcs(report))
		write_arcs(&csv, report);
	else
		write_table(&csv, report->table);
}
