#include "render/overview.h"
#include "render/summary.h"
#include "render/text_parts.h"

enum { SUMMARY_ROWS = 15 };

static void print_heading(const struct terminal *terminal, const struct table *table)
{
	const struct profile *profile = table->groups.profile;
	uint32_t event = table->groups.view.event;
	AUTO(vec_deinit) struct buffer text = {0}, line = {0};
	overview_command(&text, profile);
	terminal_fit(terminal, &line, buffer_string(&text), terminal->width);
	terminal_paragraph(terminal, STYLE_BOLD, "", buffer_string(&line));
	text.count = 0;
	overview_total(&text, profile, event);
	if (event != NO_ID && profile_call_count(profile) != UNKNOWN) {
		buffer_add_string(&text, "; ");
		overview_total(&text, profile, NO_ID);
	}
	terminal_paragraph(terminal, STYLE_PLAIN, "", buffer_string(&text));
	if (table->order.count > 0)
		fputc('\n', terminal->out);
}

static void print_footing(const struct terminal *terminal, const struct table *table)
{
	bool has_cycles = false;
	vec_each (row, &table->rows)
		has_cycles |= row->cycle;
	fputc('\n', terminal->out);
	overview_print_quality(terminal, table->groups.profile);
	if (has_cycles)
		terminal_paragraph(terminal, STYLE_DIM, "Cycles:  ",
		                   table->totals_from == CALLERS_ESTIMATED
		                           ? "a total leaves out calls to others in the same cycle"
		                           : "totals within a cycle of calls are upper bounds");
}

void report_text(const struct terminal *terminal, const struct report *report)
{
	print_heading(terminal, report->table);
	if (report->tree)
		text_tree(terminal, report);
	else if (report_shows_arcs(report))
		text_arcs(terminal, report);
	else
		text_table(terminal, report->table, report->limit, "-n 0 shows all");
	print_footing(terminal, report->table);
}

void render_summary(FILE *out, const struct profile *profile)
{
	struct terminal terminal = terminal_of(out);
	AUTO(table_deinit) struct table table;
	table_init(&table, profile, (struct view){.event = profile->events.count ? 0 : NO_ID});
	/* Mere callers, such as _start, are not worth a line here. */
	size_t rows = 0;
	for (; rows < MIN(SUMMARY_ROWS, table.order.count); rows++) {
		const struct table_row *row = &table.rows.at[table.order.at[rows]];
		if (row->self.weight == 0 && (row->calls == 0 || row->calls == UNKNOWN))
			break;
	}
	print_heading(&terminal, &table);
	text_table(&terminal, &table, rows, "see 'truprof report'");
	print_footing(&terminal, &table);
}
