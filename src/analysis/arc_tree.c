/*
 * Arcs do not say how a function's callees divide among its callers. So a function is opened up
 * below its caller only if it has just one; any other is a leaf there, and a root of its own.
 */
#include "analysis/digraph.h"
#include "analysis/table.h"

struct builder {
	const struct table *table;
	struct call_tree *tree;
	struct digraph graph;
	bool *nests, *opened; /* by group */
	id_vec waiting;       /* nodes whose callees are yet to be added */
};

static void open_up(struct builder *builder, uint32_t parent, uint32_t group)
{
	uint32_t id = call_tree_add(builder->tree, parent, group);
	builder->tree->nodes.at[id].self = builder->table->rows.at[group].self;
	builder->tree->nodes.at[id].total = builder->table->rows.at[group].total;
	builder->opened[group] = true;
	vec_push(&builder->waiting, id);
}

static void add_callees(struct builder *builder, uint32_t node)
{
	struct call_tree *tree = builder->tree;
	digraph_each_out (edge, &builder->graph, tree->nodes.at[node].group) {
		const struct table_arc *arc = &builder->table->arcs.at[edge];
		if (arc->caller == arc->callee) {
			tree->recurses.at[node] = true;
		} else if (builder->nests[arc->callee] && !builder->opened[arc->callee]) {
			open_up(builder, node, arc->callee);
		} else if (arc->total.weight != UNKNOWN) {
			uint32_t leaf = call_tree_add(tree, node, arc->callee);
			tree->nodes.at[leaf].self.weight = UNKNOWN;
			tree->nodes.at[leaf].total = arc->total;
		}
	}
}

static void add_roots(struct builder *builder, bool nesting_too)
{
	for (size_t group = 0; group < builder->table->rows.count; group++) {
		if (builder->opened[group] || builder->table->rows.at[group].total.weight == 0 ||
		    (builder->nests[group] && !nesting_too))
			continue;
		open_up(builder, TREE_ROOT, group);
		while (builder->waiting.count > 0)
			add_callees(builder, builder->waiting.at[--builder->waiting.count]);
	}
}

void table_arc_tree(const struct table *table, struct call_tree *ret)
{
	AUTO(free) uint32_t *callers = NEW_ARRAY(uint32_t, table->rows.count);
	AUTO(free) bool *nests = NEW_ARRAY(bool, table->rows.count);
	AUTO(free) bool *opened = NEW_ARRAY(bool, table->rows.count);
	struct builder builder = {.table = table, .tree = ret, .nests = nests, .opened = opened};
	vec_each (arc, &table->arcs) {
		vec_push(&builder.graph.edges, {arc->caller, arc->callee});
		if (arc->caller != arc->callee)
			nests[arc->callee] = ++callers[arc->callee] == 1 && arc->caller != NO_ID &&
			                     arc->total.weight != UNKNOWN;
	}
	digraph_index(&builder.graph, table->rows.count);
	*ret = (struct call_tree){0};
	call_tree_add(ret, NO_ID, NO_ID);
	ret->nodes.at[TREE_ROOT].total = table->whole;
	add_roots(&builder, false);
	/* What is left is below no root, as in a cycle that nothing is known to call. */
	add_roots(&builder, true);
	digraph_deinit(&builder.graph);
	vec_deinit(&builder.waiting);
}
