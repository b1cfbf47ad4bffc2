/*
 * Arcs do not say how a function's callees divide among its callers. So a function is opened up
 * below its caller only if it has just one; any other is a leaf there, and a root of its own.
 */
#include "analysis/digraph.h"
#include "analysis/table.h"

static bool joins_two_functions(const struct table_arc *arc)
{
	return arc->caller != NO_ID && arc->caller != arc->callee;
}

static void open_up(const struct table *table, struct call_tree *tree, uint32_t parent,
                    uint32_t group, id_vec *opened)
{
	uint32_t id = call_tree_add(tree, parent, group);
	tree->nodes.at[id].self = table->rows.at[group].self;
	tree->nodes.at[id].total = table->rows.at[group].total;
	vec_push(opened, id);
}

void table_arc_tree(const struct table *table, struct call_tree *ret)
{
	AUTO(digraph_deinit) struct digraph graph = {0};
	AUTO(free) uint32_t *callers = NEW_ARRAY(uint32_t, table->rows.count);
	AUTO(free) bool *nested = NEW_ARRAY(bool, table->rows.count);
	vec_each (arc, &table->arcs) {
		vec_push(&graph.edges, {arc->caller, arc->callee});
		callers[arc->callee] += arc->caller != arc->callee;
	}
	digraph_index(&graph, table->rows.count);
	vec_each (arc, &table->arcs)
		nested[arc->callee] |= joins_two_functions(arc) && callers[arc->callee] == 1 &&
		                       !table->rows.at[arc->callee].cycle;

	*ret = (struct call_tree){0};
	call_tree_add(ret, NO_ID, NO_ID);
	ret->nodes.at[TREE_ROOT].total = table->whole;
	AUTO(vec_deinit) id_vec opened = {0};
	for (size_t group = 0; group < table->rows.count; group++)
		if (!nested[group] && table->rows.at[group].total.weight > 0)
			open_up(table, ret, TREE_ROOT, group, &opened);
	for (size_t i = 0; i < opened.count; i++) {
		uint32_t node = opened.at[i];
		digraph_each_out (edge, &graph, ret->nodes.at[node].group) {
			const struct table_arc *arc = &table->arcs.at[edge];
			if (!joins_two_functions(arc)) {
				ret->recurses.at[node] = true;
			} else if (nested[arc->callee]) {
				open_up(table, ret, node, arc->callee, &opened);
			} else if (arc->total.weight != UNKNOWN) {
				uint32_t leaf = call_tree_add(ret, node, arc->callee);
				ret->nodes.at[leaf].self.weight = UNKNOWN;
				ret->nodes.at[leaf].total = arc->total;
			}
		}
	}
}
