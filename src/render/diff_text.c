#include "render/amounts.h"
#include "render/cells.h"
#include "render/diff_report.h"
#include "render/overview.h"

struct amount diff_amount(const struct diff *diff, double value)
{
	const struct groups *groups = &diff_table(diff, OLD)->groups;
	if (isnan(value))
		return (struct amount){""};
	if (diff->by_shares)
		return amount_percent(value);
	if (profile_event_unit_ns(groups->profile, groups->view.event))
		return amount_mean(groups->profile, groups->view.event, value);
	return amount_count(fmin(round(value), (double)INT64_MAX));
}

static void add_magnitude(struct buffer *out, const struct diff *diff, double size)
{
	if (diff->by_shares)
		buffer_printf(out, "%.1f pt", 100 * size);
	else
		buffer_add_string(out, diff_amount(diff, size).text);
}

void diff_add_size(struct buffer *out, const struct diff *diff, double size)
{
	buffer_add_string(out, size > 0 ? "+" : size < 0 ? "-" : "");
	add_magnitude(out, diff, fabs(size));
}

static void add_ratio(struct buffer *out, const struct change *change)
{
	double ratio = share_of(change->value[NEW], change->value[OLD]);
	if (ratio >= 3)
		buffer_printf(out, "%.1fx", ratio);
	else if (change->value[OLD] > 0)
		buffer_printf(out, "%+.1f%%", 100 * (ratio - 1));
}

void diff_summary(struct buffer *out, const struct diff *diff)
{
	const struct change *whole = &diff->whole;
	if (isnan(change_size(whole))) {
		buffer_add_string(out, "only calls can be compared");
		return;
	}
	if (diff->by_shares) {
		buffer_add_string(out, "the two measure different things, so shares are compared");
		return;
	}
	if (change_size(whole) == 0) {
		buffer_add_string(out, "the same");
		return;
	}
	diff_add_size(out, diff, change_size(whole));
	if (whole->value[OLD] > 0) {
		buffer_add_string(out, " (");
		add_ratio(out, whole);
		buffer_add_string(out, ")");
	}
	if (whole->noise > 0) {
		buffer_printf(out, ", %s the noise of ", whole->real ? "beyond" : "within");
		add_magnitude(out, diff, whole->noise);
	}
}

static void print_side(const struct terminal *terminal, const struct diff *diff, enum side side,
                       const char *label)
{
	const struct groups *groups = &diff_table(diff, side)->groups;
	AUTO(vec_deinit) struct buffer line = {0}, quality = {0};
	buffer_printf(&line, "%s: ", label);
	if (diff->run_count[side] > 1 && !diff->by_shares && groups->view.event != NO_ID)
		buffer_printf(&line, "a mean of %s",
		              diff_amount(diff, diff->whole.value[side]).text);
	else
		overview_total(&line, groups->profile, groups->view.event);
	terminal_paragraph(terminal, STYLE_PLAIN,
	                   side == OLD ? "Old:   " : "New:   ", buffer_string(&line));
	AUTO(interner_deinit) struct interner notes = {0};
	vec_each (run, &diff->runs) {
		const struct profile *profile = run->table.groups.profile;
		quality.count = 0;
		if (run->side != side)
			continue;
		vec_each (note, &profile->notes)
			intern(&notes, profile_text(profile, *note));
		bool is_poor = overview_quality(&quality, profile);
		if (is_poor || &run->table == diff_table(diff, side))
			terminal_paragraph(terminal, is_poor ? STYLE_YELLOW : STYLE_DIM, "       ",
			                   buffer_string(&quality));
	}
	vec_each (note, &notes.strings)
		terminal_paragraph(terminal, STYLE_YELLOW, "       ", *note);
}

static enum style style_of(const struct change *change)
{
	return !change->real ? STYLE_DIM : change_size(change) > 0 ? STYLE_RED : STYLE_GREEN;
}

static void change_cells(struct grid *grid, const struct diff *diff, const struct change *change)
{
	AUTO(vec_deinit) struct buffer size = {0}, ratio = {0}, noise = {0};
	if (!isnan(change_size(change)))
		diff_add_size(&size, diff, change_size(change));
	if (!diff->by_shares && change_size(change) != 0)
		add_ratio(&ratio, change);
	if (change->noise > 0)
		add_magnitude(&noise, diff, change->noise);
	grid_cell(grid, style_of(change), "%s", buffer_string(&size));
	grid_cell(grid, style_of(change), "%s", buffer_string(&ratio));
	grid_cell(grid, STYLE_DIM, "%s", buffer_string(&noise));
	for (enum side side = OLD; side < SIDES; side++)
		grid_cell(grid, STYLE_PLAIN, "%s", diff_amount(diff, change->value[side]).text);
}

enum section { SELF, TOTAL, CALLS, UNCHANGED, SECTIONS };

static bool belongs(const struct diff_row *row, enum section section)
{
	bool real[] = {row->self.real, row->total.real && !row->self.real, diff_calls_differ(row)};
	bool has_cost = row->self.value[OLD] > 0 || row->self.value[NEW] > 0;
	return section == UNCHANGED ? has_cost && !real[SELF] : real[section];
}

static void add_row(struct grid *grid, const struct diff *diff, const struct diff_row *row,
                    enum section section)
{
	if (section != CALLS)
		change_cells(grid, diff, section == TOTAL ? &row->total : &row->self);
	for (enum side side = OLD; section == CALLS && side < SIDES; side++)
		grid_cell(grid, STYLE_PLAIN, "%s", amount_count(row->calls[side]).text);
	grid_name(grid, STYLE_PLAIN, "", row->name,
	          !row->present[OLD]   ? " (only in new)"
	          : !row->present[NEW] ? " (only in old)"
	                               : "");
	grid_cell(grid, STYLE_DIM, "%s", row->binary ? path_name(row->binary) : "");
}

/* Gives the number of rows in it. */
static size_t print_section(const struct terminal *terminal, const struct diff *diff,
                            enum section section, size_t limit)
{
	static const char *const titles[] = {
	        "Changes in self cost", "Changes in total cost, callees included",
	        "Changes in the number of calls", "Self costs within noise"};
	AUTO(grid_deinit) struct grid grid = {.terminal = terminal};
	if (section != CALLS) {
		grid_column(&grid, GRID_NUMBER, SPARE_NEVER, "Change");
		grid_column(&grid, GRID_NUMBER, SPARE_NEVER, "");
		grid_column(&grid, GRID_NUMBER, SPARE_DETAIL, "Noise");
	}
	grid_column(&grid, GRID_NUMBER, section == CALLS ? SPARE_NEVER : SPARE_TOTAL, "Old");
	grid_column(&grid, GRID_NUMBER, section == CALLS ? SPARE_NEVER : SPARE_TOTAL, "New");
	grid_column(&grid, GRID_NAME, SPARE_NEVER,
	            group_heading(diff_table(diff, OLD)->groups.view.by));
	grid_column(&grid, GRID_TEXT, SPARE_EXTRA, "Binary");
	size_t count = 0;
	vec_each (id, &diff->order)
		if (belongs(&diff->rows.at[*id], section) && count++ < limit)
			add_row(&grid, diff, &diff->rows.at[*id], section);
	if (count == 0)
		return 0;
	fputc('\n', terminal->out);
	terminal_paragraph(terminal, STYLE_BOLD, "", titles[section]);
	grid_print(&grid);
	print_more(terminal, count - MIN(count, limit));
	return count;
}

static size_t count_equal_calls(const struct diff *diff)
{
	size_t count = 0;
	vec_each (row, &diff->rows)
		count += row->calls[OLD] != UNKNOWN && row->calls[OLD] == row->calls[NEW];
	return count;
}

/* Single runs cannot show how much the machine's speed varies. */
static bool may_be_the_machine(const struct diff *diff)
{
	if (!diff->whole.real || diff->runs.count > SIDES ||
	    !table_is_sampled(diff_table(diff, OLD)))
		return false;
	double factor = share_of(diff->whole.value[NEW], diff->whole.value[OLD]);
	vec_each (row, &diff->rows)
		if (fabs(row->self.value[NEW] - factor * row->self.value[OLD]) > row->self.noise)
			return false;
	return true;
}

void diff_text(const struct terminal *terminal, const struct diff *diff,
               const char *const labels[SIDES], size_t limit, bool all)
{
	AUTO(vec_deinit) struct buffer line = {0};
	print_side(terminal, diff, OLD, labels[OLD]);
	print_side(terminal, diff, NEW, labels[NEW]);
	diff_summary(&line, diff);
	terminal_paragraph(terminal, diff->whole.real ? style_of(&diff->whole) : STYLE_PLAIN,
	                   "Total: ", buffer_string(&line));
	size_t changes = 0, equal_calls = count_equal_calls(diff);
	for (enum section section = SELF; section < UNCHANGED; section++)
		changes += print_section(terminal, diff, section, limit);
	if (all)
		print_section(terminal, diff, UNCHANGED, limit);
	line.count = 0;
	if (changes == 0)
		buffer_printf(&line, "%s%s. ",
		              diff->whole.real ? "No single row stands out"
		                               : "No change beyond noise",
		              all ? "" : " (--all lists every row)");
	if (may_be_the_machine(diff))
		buffer_add_string(&line,
		                  "A busy machine can change all costs alike: to rule that out, "
		                  "compare several runs, as OLD... vs NEW... ");
	if (equal_calls > 0)
		buffer_printf(&line, "The calls of %s function%s agree.",
		              amount_count(equal_calls).text, plural(equal_calls));
	fputs(line.count ? "\n" : "", terminal->out);
	line.count -= line.count && *vec_last(&line) == ' ';
	terminal_paragraph(terminal, STYLE_PLAIN, "", buffer_string(&line));
}
