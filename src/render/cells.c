#include "render/cells.h"

#include "render/amounts.h"

#define HOT_SHARE 0.10
#define WARM_SHARE 0.02

void cost_columns(struct grid *grid, const struct table *table, const char *heading)
{
	const struct groups *groups = &table->groups;
	uint32_t event = groups->view.event;
	grid_column(grid, GRID_NUMBER, SPARE_NEVER, heading);
	grid_column(grid, GRID_SUFFIX, SPARE_MARGIN, "");
	grid_column(grid, GRID_NUMBER, SPARE_DETAIL,
	            event == NO_ID ? "" : event_heading(groups->profile, event));
}

void cost_cells(struct grid *grid, const struct table *table, struct cost cost)
{
	uint32_t event = table->groups.view.event;
	bool known = event != NO_ID && cost.weight != UNKNOWN;
	double share = share_of(cost.weight, table->whole.weight);
	double margin = known && cost.weight > 0 ? table_margin(table, cost) : NAN;
	enum style heat = share >= HOT_SHARE    ? STYLE_RED
	                  : share >= WARM_SHARE ? STYLE_YELLOW
	                                        : STYLE_PLAIN;
	grid_cell(grid, heat, "%s", known ? amount_percent(share).text : "");
	if (isnan(margin))
		grid_cell(grid, STYLE_DIM, "%s", "");
	else
		grid_cell(grid, STYLE_DIM, "%s%.1f", terminal_glyph(grid->terminal, "±", "+-"),
		          fmax(100 * margin, 0.1));
	grid_cell(grid, STYLE_PLAIN, "%s",
	          known ? amount_of_event(table->groups.profile, event, cost.weight).text : "");
}

void share_cell(struct grid *grid, uint64_t part, uint64_t whole, bool is_bound)
{
	struct amount share = amount_percent(share_of(part, whole));
	/* A bound of ">99.9%" would bound nothing. */
	if (is_bound && share.text[0] == '>')
		share = amount_percent(1);
	is_bound &= share.text[0] != '<';
	grid_cell(grid, STYLE_PLAIN, "%s%s",
	          is_bound ? terminal_glyph(grid->terminal, "≤", "<=") : "",
	          part == UNKNOWN ? "" : share.text);
}

const char *total_heading(const struct table *table)
{
	return table->totals_from == CALLERS_ESTIMATED ? "Est. total" : "Total";
}

void calls_columns(struct grid *grid, const struct table *table)
{
	grid_column(grid, GRID_NUMBER,
	            table->groups.view.event == NO_ID ? SPARE_NEVER : SPARE_CALLS, "Calls");
	grid_column(grid, GRID_NUMBER, SPARE_DETAIL,
	            table->totals_from == CALLERS_ESTIMATED ? "Est./call" : "Total/call");
}

void calls_cells(struct grid *grid, const struct table *table, uint64_t calls, struct cost total)
{
	const struct groups *groups = &table->groups;
	grid_cell(grid, calls == UNKNOWN ? STYLE_DIM : STYLE_PLAIN, "%s",
	          calls != UNKNOWN || table->has_calls ? amount_count(calls).text : "");
	/* Calls that no sample fell in took some time all the same. */
	bool known = calls != UNKNOWN && calls > 0 && total.weight != UNKNOWN && total.weight > 0;
	grid_cell(grid, STYLE_PLAIN, "%s",
	          known ? amount_mean(groups->profile, groups->view.event,
	                              (double)total.weight / calls)
	                          .text
	                : "");
}

const char *group_heading(enum group_by by)
{
	static const char *const headings[] = {"Function", "Function", "File",    "Module",
	                                       "Binary",   "Thread",   "Process", "Run"};
	return headings[by];
}

void group_columns(struct grid *grid, const struct groups *groups)
{
	enum group_by by = groups->view.by;
	grid_column(grid, by == BY_LINE ? GRID_TEXT : GRID_NUMBER, SPARE_NEVER,
	            by == BY_LINE     ? "Line"
	            : by == BY_THREAD ? "TID"
	                              : "PID");
	grid_column(grid, GRID_NAME, SPARE_NEVER, group_heading(by));
	grid_column(grid, GRID_TEXT, SPARE_PLACE, groups_are_tasks(groups) ? "Run" : "Binary");
}

static void task_cells(struct grid *grid, const struct groups *groups, const struct group *group,
                       const char *lead)
{
	struct profile_thread thread = group_thread(groups, group);
	enum group_by by = groups->view.by;
	uint32_t number = by == BY_THREAD ? thread.tid : by == BY_PROCESS ? thread.pid : NO_ID;
	const char *run = by == BY_RUN ? NULL : profile_text(groups->profile, thread.run);
	if (number == NO_ID)
		grid_cell(grid, STYLE_PLAIN, "%s", "");
	else
		grid_cell(grid, STYLE_PLAIN, "%u", number);
	grid_name(grid, STYLE_PLAIN, lead, group->name, "");
	grid_cell(grid, STYLE_DIM, "%s", run ? run : "");
}

static void line_cell(struct grid *grid, const struct groups *groups, const struct group *group)
{
	const char *file = profile_text(groups->profile, group->file);
	if (groups->view.by != BY_LINE)
		grid_cell(grid, STYLE_PLAIN, "%s", "");
	else if (!file || group->line == 0)
		grid_cell(grid, STYLE_DIM, "%s:?", file ? path_name(file) : "?");
	else
		grid_cell(grid, STYLE_PLAIN, "%s:%u", path_name(file), group->line);
}

void group_cells(struct grid *grid, const struct table *table, uint32_t id, const char *lead,
                 const char *tail)
{
	const struct groups *groups = &table->groups;
	const struct group *group = &groups->all.at[id == NO_ID ? groups->unknown : id];
	if (groups_are_tasks(groups)) {
		task_cells(grid, groups, group, lead);
		return;
	}
	id = group - groups->all.at;
	const struct profile_function *function = group_function(groups, id);
	AUTO(vec_deinit) struct buffer marks = {0};
	if (function && function->inlined)
		buffer_add_string(&marks, " (inlined)");
	if (table->rows.at[id].cycle && !*tail)
		buffer_printf(&marks, " (cycle %u)", table->rows.at[id].cycle);
	buffer_add_string(&marks, tail);
	line_cell(grid, groups, group);
	grid_name(grid, STYLE_PLAIN, lead, group->name, buffer_string(&marks));
	const char *binary = function ? group_binary(groups, id) : NULL;
	grid_cell(grid, STYLE_DIM, "%s", binary ? path_name(binary) : "");
}

void print_more(const struct terminal *terminal, size_t count)
{
	AUTO(free)
	char *line = mem_printf("and %s more (-n 0 shows all)", amount_count(count).text);
	if (count > 0)
		terminal_paragraph(terminal, STYLE_DIM, "  ", line);
}
