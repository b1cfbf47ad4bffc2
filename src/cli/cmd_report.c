#include <fnmatch.h>

#include "analysis/find.h"
#include "cli/input.h"
#include "cli/pager.h"
#include "cli/progress.h"
#include "render/report.h"

enum { DEFAULT_DEPTH = 200 };
#define DEFAULT_MIN_PERCENT 0.5

struct options {
	struct input_options input;
	const char *format, *by, *sort, *match, *limit, *min, *depth;
	string_vec callers, callees;
	bool tree;
};

enum format { TEXT, JSON, CSV };
static const char *const formats[] = {"text", "json", "csv", NULL};
static const char *const sorts[] = {"self", "total", "calls", NULL};

struct request {
	int format, by, sort;
	struct report report;
	struct table table;
	struct call_tree arc_tree;
};

static void request_deinit(struct request *request)
{
	vec_deinit(&request->report.callers_of);
	vec_deinit(&request->report.callees_of);
	table_deinit(&request->table);
	call_tree_deinit(&request->arc_tree);
}
DEFINE_DEINIT(request_deinit, struct request)

static struct error *parse(const struct options *options, struct request *request)
{
	struct report *report = &request->report;
	double min = DEFAULT_MIN_PERCENT;
	TRY(cli_choose("--format", options->format, formats, &request->format));
	TRY(cli_choose("--by", options->by, group_by_names, &request->by));
	TRY(cli_choose("--sort", options->sort, sorts, &request->sort));
	TRY(cli_limit("--limit", options->limit, DEFAULT_ROWS, &report->limit));
	TRY(cli_limit("--depth", options->depth, DEFAULT_DEPTH, &report->max_depth));
	TRY(cli_number("--min", options->min, 0, 100, &min));
	report->min_share = min / 100;
	report->table = &request->table;
	bool arcs = options->callers.count > 0 || options->callees.count > 0;
	if (arcs && (options->tree || request->by != BY_FUNCTION))
		return error_hint(
		        error_usage("--callers and --callees do not go with --tree or --by"),
		        "for those parts that hold a function, use --focus NAME");
	if (options->match && (arcs || options->tree))
		return error_usage("--match picks rows of the flat table only");
	return NULL;
}

static struct error *match_rows(struct table *table, enum table_sort sort, const char *pattern)
{
	AUTO(free) bool *keep = NEW_ARRAY(bool, table->rows.count);
	vec_each (group, &table->order) {
		const char *name = table->groups.all.at[*group].name;
		keep[*group] = !pattern || strstr(name, pattern) || fnmatch(pattern, name, 0) == 0;
	}
	table_rank(table, sort, keep);
	return pattern && table->order.count == 0 ? error_new("no row matches '%s'", pattern)
	                                          : NULL;
}

/* Of the functions that have one of the names, those that have a row, in the table's order. */
static struct error *pick_functions(const struct table *table, const string_vec *names, id_vec *ret)
{
	AUTO(free) bool *picked = NEW_ARRAY(bool, table->rows.count);
	vec_each (name, names) {
		AUTO(vec_deinit) id_vec functions = {0};
		TRY(find_functions(table->groups.profile, *name, &functions));
		bool has_row = false;
		vec_each (function, &functions) {
			picked[*function] = true;
			has_row |= table->rows.at[*function].rank != NO_ID;
		}
		if (!has_row)
			return error_new("'%s' is in none of the stacks that are shown", *name);
	}
	vec_each (group, &table->order)
		if (picked[*group])
			vec_push(ret, *group);
	return NULL;
}

static struct error *no_callers(void)
{
	return error_hint(error_new("this profile does not say who called whom"),
	                  "to get stacks, record with 'truprof -- COMMAND'");
}

static struct error *make_tree(struct request *request)
{
	struct table *table = &request->table;
	struct call_tree *tree = &table->tree;
	if (table->totals_from == CALLERS_UNKNOWN)
		return no_callers();
	if (table->totals_from != CALLERS_FROM_STACKS)
		table_arc_tree(table, tree = &request->arc_tree);
	call_tree_sort(tree);
	request->report.tree = tree;
	return NULL;
}

static struct error *analyse(const struct options *options, struct input *input,
                             struct request *request)
{
	AUTO(progress_destroy) struct progress *progress = progress_create();
	progress_set(progress, "adding up");
	if (request->sort == SORT_BY_CALLS && profile_call_count(input->profile) == UNKNOWN)
		return error_hint(error_new("this profile has no call counts to sort by"),
		                  "to count calls, record with --calls");
	struct table *table = &request->table;
	input->view.by = request->by;
	input->view.fold_recursion = options->tree && request->format == TEXT;
	table_init(table, input->profile, input->view);
	if (options->match || request->sort != SORT_BY_SELF)
		TRY(match_rows(table, request->sort, options->match));
	TRY(pick_functions(table, &options->callers, &request->report.callers_of));
	TRY(pick_functions(table, &options->callees, &request->report.callees_of));
	bool shows_arcs = report_shows_arcs(&request->report);
	if (shows_arcs || request->format == JSON)
		table_add_arcs(table);
	if (shows_arcs && table->totals_from == CALLERS_UNKNOWN && table->arcs.count == 0)
		return no_callers();
	return options->tree ? make_tree(request) : NULL;
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	AUTO(input_deinit) struct input input = {0};
	AUTO(request_deinit) struct request request = {0};
	TRY(parse(options, &request));
	struct input_options reading = options->input;
	if (request.format == TEXT && request.by == BY_FUNCTION)
		reading.detail = reading.no_inline ? DETAIL_FUNCTIONS : DETAIL_INLINES;
	TRY(input_load(&reading, invocation->operands, invocation->operand_count, false, &input));
	TRY(analyse(options, &input, &request));
	if (request.format == TEXT) {
		input_warn_beside_text(input.profile);
		AUTO(pager_deinit) struct pager pager;
		pager_init(&pager);
		report_text(&pager.terminal, &request.report);
		return NULL;
	}
	input_warn(input.profile);
	(request.format == JSON ? report_json : report_csv)(stdout, &request.report);
	return NULL;
}

#define FIELD(name) offsetof(struct options, name)

static const struct option_spec option_specs[] = {
        {"format", 0, OPTION_TEXT, FIELD(format), "F", "text, json or csv", formats},
        {"by", 0, OPTION_TEXT, FIELD(by), "KEY",
         "function, line, file, module, binary, thread, process or run", group_by_names},
        {"tree", 0, OPTION_FLAG, FIELD(tree), NULL, "show the call tree"},
        {"callers", 0, OPTION_LIST, FIELD(callers), "NAME", "show who calls a function"},
        {"callees", 0, OPTION_LIST, FIELD(callees), "NAME", "show what a function calls"},
        {"sort", 0, OPTION_TEXT, FIELD(sort), "KEY", "self, total or calls", sorts},
        {"match", 0, OPTION_TEXT, FIELD(match), "TEXT", "list only rows whose name holds TEXT"},
        {"limit", 'n', OPTION_TEXT, FIELD(limit), "ROWS", "rows of text (default 40; 0 for all)"},
        {"min", 0, OPTION_TEXT, FIELD(min), "PERCENT",
         "the least branch in the tree (default 0.5)"},
        {"depth", 0, OPTION_TEXT, FIELD(depth), "LEVELS",
         "levels in the tree (default 200; 0 for all)"},
        INPUT_OPTIONS,
        {0},
};

const struct command cmd_report = {
        .name = "report",
        .summary = "Show tables and trees from any profile; several files are summed",
        .usage = "[options] [FILE...]",
        .examples = "  truprof report                       the hottest functions in profile.tp\n"
                    "  truprof report --tree perf.data      the call tree of perf's recording\n"
                    "  truprof report --callers malloc      who spends time in malloc\n"
                    "  truprof report --by line --time 2-5  the hottest lines from 2 s to 5 s\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
