#include "render/amounts.h"
#include "render/cells.h"
#include "render/text_parts.h"

/* An only child stays below its parent, so that long chains of calls do not run off the screen. */
enum branch { BRANCH_ROOT, BRANCH_ONLY, BRANCH_MIDDLE, BRANCH_LAST };

struct drawing {
	const struct terminal *terminal;
	const struct report *report;
	VEC(enum branch) path;  /* by depth */
	VEC(enum branch) forks; /* those of `path` that indent what is below them */
	bool pruned, too_deep;
};

static bool is_shown(const struct report *report, uint32_t node)
{
	if (node == NO_ID)
		return false;
	uint64_t weight = report->tree->nodes.at[node].total.weight;
	return share_of(weight, report->table->whole.weight) >= report->min_share;
}

static enum branch branch_of(const struct report *report, uint32_t id)
{
	const struct tree_node *node = &report->tree->nodes.at[id];
	if (node->parent == TREE_ROOT)
		return BRANCH_ROOT;
	if (is_shown(report, node->next_sibling))
		return BRANCH_MIDDLE;
	return report->tree->nodes.at[node->parent].first_child == id ? BRANCH_ONLY : BRANCH_LAST;
}

static void add_lead(struct buffer *lead, const struct drawing *drawing, enum branch branch)
{
	const struct terminal *terminal = drawing->terminal;
	size_t most = terminal->width / 8, count = drawing->forks.count;
	size_t hidden = count - MIN(count, most);
	for (size_t i = hidden; i < count; i++) {
		const char *bar = drawing->forks.at[i] == BRANCH_MIDDLE
		                          ? terminal_glyph(terminal, "│ ", "| ")
		                          : "  ";
		buffer_add_string(lead, hidden && i == hidden ? terminal_glyph(terminal, "… ", "..")
		                                              : bar);
	}
	if (branch == BRANCH_ONLY)
		buffer_add_string(lead, terminal_glyph(terminal, "↳ ", "> "));
	else if (branch == BRANCH_MIDDLE)
		buffer_add_string(lead, terminal_glyph(terminal, "├ ", "+ "));
	else if (branch == BRANCH_LAST)
		buffer_add_string(lead, terminal_glyph(terminal, "└ ", "` "));
}

static bool is_fork(enum branch branch)
{
	return branch == BRANCH_MIDDLE || branch == BRANCH_LAST;
}

static void add_node(struct grid *grid, struct drawing *drawing, uint32_t id)
{
	const struct report *report = drawing->report;
	const struct tree_node *node = &report->tree->nodes.at[id];
	enum branch branch = branch_of(report, id);
	AUTO(vec_deinit) struct buffer lead = {0};
	add_lead(&lead, drawing, branch);
	cost_cells(grid, report->table, node->total);
	share_cell(grid, node->self.weight ? node->self.weight : UNKNOWN,
	           report->table->whole.weight, false);
	const char *tail = node->self.weight == UNKNOWN    ? " (see its own tree)"
	                   : report->tree->recurses.at[id] ? " (recursive)"
	                                                   : "";
	group_cells(grid, report->table, node->group, buffer_string(&lead), tail);
	vec_push(&drawing->path, branch);
	if (is_fork(branch))
		vec_push(&drawing->forks, branch);
}

static void print_omissions(const struct drawing *drawing)
{
	AUTO(vec_deinit) struct buffer line = {0};
	if (drawing->pruned)
		buffer_printf(&line, "branches below %g%% are left out (see --min)",
		              100 * drawing->report->min_share);
	if (drawing->too_deep)
		buffer_printf(&line, "%slevels beyond %zu are left out (see --depth)",
		              line.count ? "; " : "", drawing->report->max_depth);
	terminal_paragraph(drawing->terminal, STYLE_DIM, "  ", buffer_string(&line));
}

void text_tree(const struct terminal *terminal, const struct report *report)
{
	AUTO(grid_deinit) struct grid grid = {.terminal = terminal};
	cost_columns(&grid, report->table, total_heading(report->table));
	grid_column(&grid, GRID_NUMBER, SPARE_TOTAL, "Self");
	group_columns(&grid, &report->table->groups);
	/* Branches need more room than names alone. */
	vec_last(&grid.columns)->spare = SPARE_EXTRA;

	struct drawing drawing = {.terminal = terminal, .report = report};
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, report->tree);) {
		if (walk.leaving && drawing.path.count > 0) {
			drawing.forks.count -= is_fork(drawing.path.at[--drawing.path.count]);
		} else if (!is_shown(report, walk.node)) {
			drawing.pruned = walk.leaving = true;
		} else if (walk.depth > report->max_depth) {
			drawing.too_deep = walk.leaving = true;
		} else {
			add_node(&grid, &drawing, walk.node);
		}
	}
	grid_print(&grid);
	print_omissions(&drawing);
	vec_deinit(&drawing.path);
	vec_deinit(&drawing.forks);
}
