#include "analysis/digraph.h"
#include "render/cells.h"
#include "render/text_parts.h"

static void add_line(struct grid *grid, const struct table *table, struct table_arc arc,
                     uint32_t group, const char *lead, const char *tail)
{
	cost_cells(grid, table, arc.total);
	calls_cells(grid, table, arc.calls, arc.total);
	group_cells(grid, table, group, lead, tail);
}

/* The edges of `graph` lead from a function to its callers, or else to its callees. */
static void print_function(const struct terminal *terminal, const struct report *report,
                           const struct digraph *graph, uint32_t function, bool callers)
{
	const struct table *table = report->table;
	const struct table_row *row = &table->rows.at[function];
	const char *arrow = callers ? terminal_glyph(terminal, "  ← ", "  <- ")
	                            : terminal_glyph(terminal, "  → ", "  -> ");
	AUTO(grid_deinit) struct grid grid = {.terminal = terminal};
	cost_columns(&grid, table, total_heading(table));
	calls_columns(&grid, table);
	group_columns(&grid, &table->groups);
	add_line(&grid, table, (struct table_arc){.total = row->total, .calls = row->calls},
	         function, "", "");
	if (!callers && row->self.weight > 0)
		add_line(&grid, table, (struct table_arc){.total = row->self, .calls = UNKNOWN},
		         function, terminal_glyph(terminal, "    ", "     "), " (self)");
	size_t count = 0;
	digraph_each_out (edge, graph, function) {
		uint32_t other = graph->edges.at[edge].to;
		if (count++ < report->limit)
			add_line(&grid, table, table->arcs.at[edge], other, arrow,
			         other == function ? " (recursive)" : "");
	}
	grid_print(&grid);
	print_more(terminal, count - MIN(count, report->limit));
	if (count == 0)
		terminal_paragraph(terminal, STYLE_DIM, "  ",
		                   callers ? "no callers seen" : "no callees seen");
}

static void print_side(const struct terminal *terminal, const struct report *report, bool callers,
                       bool *printed)
{
	const id_vec *functions = callers ? &report->callers_of : &report->callees_of;
	AUTO(digraph_deinit) struct digraph graph = {0};
	vec_each (arc, &report->table->arcs)
		vec_push(&graph.edges, callers ? (struct edge){arc->callee, arc->caller}
		                               : (struct edge){arc->caller, arc->callee});
	digraph_index(&graph, report->table->rows.count);
	vec_each (function, functions) {
		fputs(*printed ? "\n" : "", terminal->out);
		print_function(terminal, report, &graph, *function, callers);
		*printed = true;
	}
}

void text_arcs(const struct terminal *terminal, const struct report *report)
{
	bool printed = false;
	print_side(terminal, report, true, &printed);
	print_side(terminal, report, false, &printed);
}
