#include "analysis/extras.h"
#include "render/amounts.h"
#include "render/cells.h"
#include "render/text_parts.h"

#define UNEVEN 1.2

static void side_columns(struct grid *grid, const struct table *table, const struct extras *extras)
{
	const struct profile *profile = table->groups.profile;
	vec_each (ratio, &extras->ratios)
		grid_column(grid, GRID_NUMBER, SPARE_CALLS, ratio->heading);
	for (size_t id = 0; id < extras->self.count; id++) {
		bool is_part = profile_event_includes(profile, table->groups.view.event, id);
		if (id != table->groups.view.event)
			grid_column(grid, GRID_NUMBER, is_part ? SPARE_MARGIN : SPARE_EXTRA,
			            profile_event_name(profile, id));
	}
}

static void side_cells(struct grid *grid, const struct table *table, const struct extras *extras,
                       uint32_t group)
{
	const struct profile *profile = table->groups.profile;
	vec_each (ratio, &extras->ratios) {
		double value = extras_ratio(extras, profile, ratio, group);
		if (isnan(value))
			grid_cell(grid, STYLE_DIM, "-");
		else if (ratio->is_share)
			grid_cell(grid, STYLE_PLAIN, "%s", amount_percent(value).text);
		else
			grid_cell(grid, STYLE_PLAIN, "%.2f", value);
	}
	for (size_t id = 0; id < extras->self.count; id++)
		if (id != table->groups.view.event)
			grid_cell(grid, STYLE_PLAIN, "%s",
			          amount_of_event(profile, id, extras->self.at[id][group]).text);
}

static bool shows_spread(const struct table *table, const struct imbalance *imbalance)
{
	return imbalance->runs > 1 && !groups_are_tasks(&table->groups);
}

static void spread_columns(struct grid *grid)
{
	grid_column(grid, GRID_NUMBER, SPARE_CALLS, "Max/mean");
	grid_column(grid, GRID_TEXT, SPARE_MARGIN, "Max in");
}

static void spread_cells(struct grid *grid, const struct table *table,
                         const struct imbalance *imbalance, uint32_t group)
{
	struct spread spread = imbalance->rows.at[group];
	struct cost self = table->rows.at[group].self;
	const char *run = profile_text(table->groups.profile, spread.most_run);
	double ratio = imbalance_ratio(imbalance, spread, self.weight);
	bool enough = !table_is_sampled(table) ||
	              self.samples * ratio / imbalance->runs >= FEWEST_SAMPLES;
	if (run && enough)
		grid_cell(grid, ratio >= UNEVEN ? STYLE_YELLOW : STYLE_PLAIN, "%.2f", ratio);
	else
		grid_cell(grid, STYLE_PLAIN, "%s", "");
	grid_cell(grid, STYLE_DIM, "%s", run && enough ? run : "");
}

static void print_imbalance(const struct terminal *terminal, const struct table *table,
                            const struct imbalance *imbalance)
{
	const struct profile *profile = table->groups.profile;
	uint32_t event = table->groups.view.event;
	struct spread whole = imbalance->whole;
	if (imbalance->runs < 2 || whole.most_run == NO_ID)
		return;
	AUTO(free)
	char *line = mem_printf("%s, of %s to %s each; the largest is %.2f times the mean (%s)",
	                        amount_count(imbalance->runs).text,
	                        amount_of_event(profile, event, whole.least).text,
	                        amount_of_event(profile, event, whole.most).text,
	                        imbalance_ratio(imbalance, whole, table->whole.weight),
	                        profile_text(profile, whole.most_run));
	terminal_paragraph(terminal, STYLE_PLAIN, "Runs: ", line);
	fputc('\n', terminal->out);
}

static void add_row(struct grid *grid, const struct table *table, const struct extras *extras,
                    uint32_t group)
{
	const struct table_row *row = &table->rows.at[group];
	bool is_bound = row->cycle && table->totals_from == CALLERS_FROM_ARCS;
	cost_cells(grid, table, row->self);
	share_cell(grid, groups_are_tasks(&table->groups) ? UNKNOWN : row->total.weight,
	           table->whole.weight, is_bound);
	calls_cells(grid, table, row->calls, is_bound ? (struct cost){UNKNOWN} : row->total);
	side_cells(grid, table, extras, group);
	if (shows_spread(table, &extras->imbalance))
		spread_cells(grid, table, &extras->imbalance, group);
	group_cells(grid, table, group, "", "");
}

static void print_rest(const struct terminal *terminal, const struct table *table, size_t shown,
                       const char *advice)
{
	uint64_t weight = 0;
	for (size_t rank = shown; rank < table->order.count; rank++)
		weight = add_capped(weight, table->rows.at[table->order.at[rank]].self.weight);
	AUTO(vec_deinit) struct buffer line = {0};
	buffer_printf(&line, "and %s more", amount_count(table->order.count - shown).text);
	if (weight > 0)
		buffer_printf(&line, ", with %s",
		              amount_percent(share_of(weight, table->whole.weight)).text);
	buffer_printf(&line, " (%s)", advice);
	terminal_paragraph(terminal, STYLE_DIM, "  ", buffer_string(&line));
}

void text_table(const struct terminal *terminal, const struct table *table, size_t limit,
                const char *advice)
{
	AUTO(extras_deinit) struct extras extras;
	extras_init(&extras, table);
	AUTO(grid_deinit) struct grid grid = {.terminal = terminal};
	cost_columns(&grid, table, "Self");
	grid_column(&grid, GRID_NUMBER, table->sort == SORT_BY_TOTAL ? SPARE_NEVER : SPARE_TOTAL,
	            total_heading(table));
	calls_columns(&grid, table);
	side_columns(&grid, table, &extras);
	if (shows_spread(table, &extras.imbalance))
		spread_columns(&grid);
	group_columns(&grid, &table->groups);

	size_t shown = MIN(limit, table->order.count);
	for (size_t rank = 0; rank < shown; rank++)
		add_row(&grid, table, &extras, table->order.at[rank]);
	print_imbalance(terminal, table, &extras.imbalance);
	grid_print(&grid);
	if (shown < table->order.count)
		print_rest(terminal, table, shown, advice);
}
