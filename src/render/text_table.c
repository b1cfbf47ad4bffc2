#include "analysis/side_events.h"
#include "render/amounts.h"
#include "render/cells.h"
#include "render/text_parts.h"

static void side_columns(struct grid *grid, const struct table *table,
                         const struct side_events *events)
{
	const struct profile *profile = table->groups.profile;
	vec_each (ratio, &events->ratios)
		grid_column(grid, GRID_NUMBER, SPARE_CALLS, ratio->heading);
	for (size_t id = 0; id < events->self.count; id++) {
		bool is_part = profile_event_includes(profile, table->groups.view.event, id);
		if (id != table->groups.view.event)
			grid_column(grid, GRID_NUMBER, is_part ? SPARE_MARGIN : SPARE_EXTRA,
			            profile_event_name(profile, id));
	}
}

static void side_cells(struct grid *grid, const struct table *table,
                       const struct side_events *events, uint32_t group)
{
	const struct profile *profile = table->groups.profile;
	vec_each (ratio, &events->ratios) {
		double value = side_events_ratio(events, profile, ratio, group);
		if (isnan(value))
			grid_cell(grid, STYLE_DIM, "-");
		else if (ratio->is_share)
			grid_cell(grid, STYLE_PLAIN, "%s", amount_percent(value).text);
		else
			grid_cell(grid, STYLE_PLAIN, "%.2f", value);
	}
	for (size_t id = 0; id < events->self.count; id++)
		if (id != table->groups.view.event)
			grid_cell(grid, STYLE_PLAIN, "%s",
			          amount_of_event(profile, id, events->self.at[id][group]).text);
}

static void add_row(struct grid *grid, const struct table *table, const struct side_events *events,
                    uint32_t group)
{
	const struct table_row *row = &table->rows.at[group];
	bool is_bound = row->cycle && table->totals_from == CALLERS_FROM_ARCS;
	cost_cells(grid, table, row->self);
	share_cell(grid, groups_are_tasks(&table->groups) ? UNKNOWN : row->total.weight,
	           table->whole.weight, is_bound);
	calls_cells(grid, table, row->calls, is_bound ? (struct cost){UNKNOWN} : row->total);
	side_cells(grid, table, events, group);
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
	AUTO(side_events_deinit) struct side_events events;
	side_events_init(&events, table);
	AUTO(grid_deinit) struct grid grid = {.terminal = terminal};
	cost_columns(&grid, table, "Self");
	grid_column(&grid, GRID_NUMBER, table->sort == SORT_BY_TOTAL ? SPARE_NEVER : SPARE_TOTAL,
	            total_heading(table));
	calls_columns(&grid, table);
	side_columns(&grid, table, &events);
	group_columns(&grid, &table->groups);

	size_t shown = MIN(limit, table->order.count);
	for (size_t rank = 0; rank < shown; rank++)
		add_row(&grid, table, &events, table->order.at[rank]);
	grid_print(&grid);
	if (shown < table->order.count)
		print_rest(terminal, table, shown, advice);
}
