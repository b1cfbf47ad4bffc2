#include "render/report_json.h"

#include "analysis/extras.h"
#include "analysis/quality.h"
#include "render/function_json.h"
#include "render/report.h"

static void json_strings(struct json *json, const char *key, const struct profile *profile,
                         const id_vec *strings)
{
	json_begin_array(json, key);
	vec_each (string, strings)
		json_string(json, NULL, profile_text(profile, *string));
	json_end_array(json);
}

static void json_events(struct json *json, const struct profile *profile)
{
	json_begin_array(json, "events");
	vec_each (event, &profile->events) {
		json_begin_object(json, NULL);
		json_string(json, "name", profile_text(profile, event->name));
		json_string(json, "unit", profile_text(profile, event->unit));
		json_uint(json, "samples", event->exact ? UNKNOWN : event->samples);
		json_uint(json, "total", event->total);
		json_end_object(json);
	}
	json_end_array(json);
}

void json_info_members(struct json *json, const struct profile *profile)
{
	static const char *const callers[] = {"stacks", "arcs", "estimated", NULL};
	const struct profile_run *run = &profile->run;
	struct quality quality = quality_of(profile);
	json_string(json, "format", profile->format);
	if (profile->command.count)
		json_strings(json, "command", profile, &profile->command);
	else
		json_null(json, "command");
	json_uint(json, "calls", profile_call_count(profile));
	json_events(json, profile);
	json_begin_object(json, "quality");
	json_uint(json, "lost_samples", run->lost_samples);
	json_uint(json, "cut_stacks", quality.cut_stacks);
	json_uint(json, "unplaced_samples", quality.unplaced_samples);
	json_uint(json, "unsampled_ns", run->unsampled_ns);
	json_uint(json, "unseen_system_ns", run->unseen_system_ns);
	json_end_object(json);
	json_uint(json, "deep_stacks", run->deep_stacks);
	json_bool(json, "unfinished", run->unfinished);
	json_string(json, "callers", callers[run->callers_from]);
	json_string(json, "host", profile_text(profile, run->host));
	json_uint(json, "start_ns", run->start_ns);
	json_uint(json, "duration_ns", run->duration_ns);
	json_strings(json, "notes", profile, &profile->notes);
}

static void json_task_members(struct json *json, const struct groups *groups,
                              struct profile_thread thread)
{
	if (groups->view.by == BY_THREAD)
		json_id(json, "tid", thread.tid);
	if (groups->view.by != BY_RUN)
		json_id(json, "pid", thread.pid);
	json_string(json, "run", profile_text(groups->profile, thread.run));
}

void json_group_members(struct json *json, const struct groups *groups, uint32_t id)
{
	const struct group *group = &groups->all.at[id];
	enum group_by by = groups->view.by;
	if (group->function != NO_ID) {
		json_function_members(json, groups->profile, group_function(groups, id));
	} else if (by == BY_FUNCTION || by == BY_LINE) {
		json_unplaced_members(json, groups->profile, group->name, group->binary);
	} else {
		json_string(json, "name", group->name);
		if (groups_are_tasks(groups))
			json_task_members(json, groups, group_thread(groups, group));
		else
			json_string(json, "binary", group_binary(groups, id));
	}
	if (by == BY_LINE || by == BY_FILE)
		json_string(json, "file", profile_text(groups->profile, group->file));
	if (by == BY_LINE)
		json_uint(json, "line", group->line ? group->line : UNKNOWN);
}

static void json_total(struct json *json, const struct table *table, struct cost total)
{
	bool estimated = table->totals_from == CALLERS_ESTIMATED;
	json_uint(json, "total", estimated ? UNKNOWN : total.weight);
	if (estimated)
		json_uint(json, "estimated_total", total.weight);
}

static void json_extras(struct json *json, const struct profile *profile,
                        const struct extras *extras, uint32_t group)
{
	if (extras->self.count == 0)
		return;
	json_begin_array(json, "self_by_event");
	vec_each (self, &extras->self)
		json_uint(json, NULL, (*self)[group]);
	json_end_array(json);
	vec_each (ratio, &extras->ratios)
		json_double(json, ratio->key, extras_ratio(extras, profile, ratio, group));
}

static void json_spread(struct json *json, const struct table *table,
                        const struct imbalance *imbalance, struct spread spread, uint64_t sum)
{
	json_begin_object(json, "imbalance");
	json_uint(json, "min", spread.least);
	json_uint(json, "max", spread.most);
	json_string(json, "max_run", profile_text(table->groups.profile, spread.most_run));
	json_double(json, "max_over_mean", imbalance_ratio(imbalance, spread, sum));
	json_end_object(json);
}

static void json_rows(struct json *json, const char *key, const struct table *table)
{
	AUTO(extras_deinit) struct extras extras;
	extras_init(&extras, table);
	const struct imbalance *imbalance = &extras.imbalance;
	json_begin_array(json, key);
	vec_each (group, &table->order) {
		const struct table_row *row = &table->rows.at[*group];
		json_begin_object(json, NULL);
		json_id(json, "id", row->rank);
		json_group_members(json, &table->groups, *group);
		json_uint(json, "self",
		          table->groups.view.event == NO_ID ? UNKNOWN : row->self.weight);
		json_total(json, table, row->total);
		json_uint(json, "calls", row->calls);
		json_uint(json, "samples", table_is_sampled(table) ? row->self.samples : UNKNOWN);
		json_double(json, "margin", table_margin(table, row->self));
		if (row->cycle)
			json_uint(json, "cycle", row->cycle);
		json_extras(json, table->groups.profile, &extras, *group);
		if (imbalance->runs > 1)
			json_spread(json, table, imbalance, imbalance->rows.at[*group],
			            row->self.weight);
		json_end_object(json);
	}
	json_end_array(json);
	if (imbalance->runs > 1 && table->groups.view.by == BY_FUNCTION) {
		json_uint(json, "runs", imbalance->runs);
		json_spread(json, table, imbalance, imbalance->whole, table->whole.weight);
	}
}

static uint32_t rank_of(const struct table *table, uint32_t group)
{
	return group == NO_ID ? NO_ID : table->rows.at[group].rank;
}

static void json_arcs(struct json *json, const struct report *report)
{
	const struct table *table = report->table;
	AUTO(free) bool *picked = report_pick_arcs(report);
	json_begin_array(json, "arcs");
	vec_each (arc, &table->arcs) {
		uint32_t caller = rank_of(table, arc->caller), callee = rank_of(table, arc->callee);
		bool listed = callee != NO_ID && (caller != NO_ID || arc->caller == NO_ID);
		if (!listed || !picked[arc - table->arcs.at])
			continue;
		json_begin_object(json, NULL);
		json_id(json, "caller", caller);
		json_id(json, "callee", callee);
		json_total(json, table, arc->total);
		json_uint(json, "calls", arc->calls);
		json_end_object(json);
	}
	json_end_array(json);
}

/* A flat list, as stacks are deeper than JSON parsers nest. */
static void json_tree(struct json *json, const struct table *table, const struct call_tree *tree)
{
	json_begin_array(json, "tree");
	for (size_t id = TREE_ROOT + 1; id < tree->nodes.count; id++) {
		const struct tree_node *node = &tree->nodes.at[id];
		json_begin_object(json, NULL);
		json_id(json, "parent", node->parent - 1);
		json_id(json, "row", rank_of(table, node->group));
		json_string(json, "name", table->groups.all.at[node->group].name);
		json_uint(json, "self", node->self.weight);
		json_total(json, table, node->total);
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_functions(struct json *json, const struct report *report)
{
	json_rows(json, "functions", report->table);
	json_arcs(json, report);
}

/* Scripts find the functions in every report, whatever else was asked for. */
static void json_rows_and_functions(struct json *json, const struct table *table)
{
	struct view view = table->groups.view;
	json_string(json, "by", group_by_names[view.by]);
	json_rows(json, "rows", table);
	view.by = BY_FUNCTION;
	AUTO(table_deinit) struct table functions;
	table_init(&functions, table->groups.profile, view);
	table_add_arcs(&functions);
	json_functions(json, &(struct report){.table = &functions});
}

void report_json(FILE *out, const struct report *report)
{
	const struct table *table = report->table;
	const struct profile *profile = table->groups.profile;
	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	json_info_members(&json, profile);
	json_string(&json, "event", profile_event_name(profile, table->groups.view.event));
	if (table->groups.view.by == BY_FUNCTION)
		json_functions(&json, report);
	else
		json_rows_and_functions(&json, table);
	if (report->tree)
		json_tree(&json, table, report->tree);
	json_end_object(&json);
	json_end_line(&json);
}
