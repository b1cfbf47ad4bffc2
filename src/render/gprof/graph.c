#include "render/gprof/graph.h"

#include "analysis/propagate.h"
#include "base/sorted.h"
#include "render/gprof/filter.h"

static void add_nodes(struct graph *graph, const struct table *table)
{
	const struct profile *profile = &graph->profile;
	for (uint32_t id = 0; id < table->rows.count; id++) {
		struct graph_node node = {.cycle = NO_ID,
		                          .counted = table->rows.at[id].calls != UNKNOWN,
		                          .sampled = table->rows.at[id].self.weight > 0};
		if (id < profile->functions.count) {
			node.function = graph->selection->functions[id];
			node.is_real = !profile->functions.at[id].inlined;
		} else {
			const char *name =
			        printable_copy(&graph->names, table->groups.all.at[id].name);
			node.function = (struct selected){name, name, {UNKNOWN}};
			node.is_real = table->rows.at[id].rank != NO_ID;
		}
		vec_push(&graph->nodes, node);
	}
}

static void add_cycle(struct graph *graph, uint32_t number)
{
	const char *name = arena_printf(&graph->names, "<cycle %u>", number);
	vec_push(&graph->nodes, {.function = {name, name, {UNKNOWN}},
	                         .cycle = graph->nodes.count,
	                         .number = number,
	                         .is_real = true});
}

/** Numbers the cycles in order of address, as gprof does. Tools that read the layout need them. */
static void add_cycles(struct graph *graph)
{
	AUTO(digraph_deinit) struct digraph calls = {0};
	vec_each (arc, &graph->arcs)
		vec_push(&calls.edges, {arc->caller, arc->callee});
	digraph_index(&calls, graph->nodes.count);
	AUTO(components_deinit) struct components components;
	components_init(&components, &calls);
	const uint32_t *component = components.of_vertex.at;
	AUTO(vec_deinit) VEC(struct map_entry) members = {0};
	vec_each (arc, &graph->arcs)
		if (arc->caller != NO_ID && arc->caller != arc->callee &&
		    component[arc->caller] == component[arc->callee])
			vec_push(&members, {graph->nodes.at[arc->callee].function.facts.address,
			                    arc->callee});
	vec_sort_by(&members, key);
	AUTO(map_deinit) struct map wholes = {0};
	vec_each (member, &members) {
		uint32_t *whole = map_slot(&wholes, component[member->value]);
		if (*whole == NO_ID) {
			*whole = graph->nodes.count;
			add_cycle(graph, wholes.entries.count);
		}
		graph->nodes.at[member->value].cycle = *whole;
	}
}

static void count_calls(struct graph *graph, const struct graph_arc *arc)
{
	struct graph_node *callee = &graph->nodes.at[arc->callee];
	struct graph_node *whole = graph_whole_of(graph, arc->callee);
	uint64_t *own = arc->caller == arc->callee ? &callee->self_calls : &callee->calls;
	*own = add_capped(*own, arc->calls);
	if (whole != callee && arc->caller != arc->callee) {
		uint64_t *sum = graph_arc_is_inner(graph, arc) ? &whole->self_calls : &whole->calls;
		*sum = add_capped(*sum, arc->calls);
	}
}

static void add_arcs(struct graph *graph, const struct table *table)
{
	AUTO(map_deinit) struct map orders = {0};
	for (size_t i = graph->profile.arcs.count; i-- > 0;) {
		const struct profile_arc *arc = &graph->profile.arcs.at[i];
		*map_slot(&orders, pair_key(arc->caller, arc->callee)) = i;
	}
	vec_each (arc, &table->arcs) {
		bool counted = arc->calls != UNKNOWN && graph->nodes.at[arc->callee].counted;
		vec_push(&graph->arcs,
		         {arc->caller, arc->callee, counted ? arc->calls : 0,
		          .order = map_get(&orders, pair_key(arc->caller, arc->callee))});
		vec_push(&graph->out.edges, {arc->caller, arc->callee});
		vec_push(&graph->in.edges,
		         {arc->caller == NO_ID ? NO_ID : arc->callee, arc->caller});
	}
	add_cycles(graph);
	digraph_index(&graph->out, graph->nodes.count);
	digraph_index(&graph->in, graph->nodes.count);
	vec_each (arc, &graph->arcs)
		count_calls(graph, arc);
}

/** Estimates anew, such that unwanted functions pass no time on to their callers. */
static void withhold_time(const struct graph *graph, struct table *table)
{
	for (size_t id = 0; id < table->rows.count; id++)
		if (is_unwanted(&graph->nodes.at[id].function, GPROF_TIME))
			table->rows.at[id].self.weight = 0;
	vec_each (arc, &table->arcs)
		if (arc->caller != NO_ID &&
		    is_unwanted(&graph->nodes.at[arc->caller].function, GPROF_TIME))
			arc->caller = NO_ID;
	propagate_totals(table);
}

/** A cycle's time is its members' own, and that of the calls that leave it. */
static void add_up(struct graph *graph)
{
	graph->total = 0;
	vec_each (node, &graph->nodes)
		if (node->number)
			node->self = node->children = 0;
	vec_each (node, &graph->nodes) {
		graph->total += node->number ? 0 : node->self;
		if (!node->number && node->cycle != NO_ID)
			graph->nodes.at[node->cycle].self += node->self;
	}
	vec_each (arc, &graph->arcs)
		if (arc->caller != NO_ID && graph->nodes.at[arc->caller].cycle != NO_ID &&
		    !graph_arc_is_inner(graph, arc))
			graph_whole_of(graph, arc->caller)->children += arc->self + arc->children;
}

/** Leaves all of each arc's time in `children`. */
static void copy_times(struct graph *graph, const struct table *table)
{
	for (size_t id = 0; id < table->rows.count; id++) {
		uint64_t self = table->rows.at[id].self.weight,
		         total = table->rows.at[id].total.weight;
		graph->nodes.at[id].self = self;
		graph->nodes.at[id].children = total == UNKNOWN ? 0 : total - MIN(self, total);
	}
	for (size_t id = 0; id < graph->arcs.count; id++) {
		uint64_t total = table->arcs.at[id].total.weight;
		graph->arcs.at[id].children = total == UNKNOWN ? 0 : total;
	}
	add_up(graph);
}

static void move_to_self(struct graph_arc *arc, double time)
{
	arc->self += time;
	arc->children = fmax(arc->children - time, 0);
}

static void split_arcs_by_stacks(struct graph *graph, const struct call_tree *tree)
{
	AUTO(map_deinit) struct map ids = {0};
	graph_index_arcs(graph, &ids);
	for (size_t i = TREE_ROOT + 1; i < tree->nodes.count; i++) {
		const struct tree_node *node = &tree->nodes.at[i];
		uint32_t id =
		        map_get(&ids, pair_key(tree->nodes.at[node->parent].group, node->group));
		if (id != NO_ID)
			move_to_self(&graph->arcs.at[id], node->self.weight);
	}
}

static void split_arcs_in_proportion(struct graph *graph)
{
	vec_each (arc, &graph->arcs) {
		const struct graph_node *callee = graph->estimated
		                                          ? graph_whole_of(graph, arc->callee)
		                                          : &graph->nodes.at[arc->callee];
		/* The table rounds the parts to add up, which would break the ties between them. */
		if (graph->estimated && arc->children > 0)
			arc->children = (callee->self + callee->children) *
			                share_of(arc->calls, callee->calls);
		move_to_self(arc, arc->children *
		                          share_of(callee->self, callee->self + callee->children));
	}
}

void graph_index_arcs(const struct graph *graph, struct map *ids)
{
	vec_each (arc, &graph->arcs)
		*map_slot(ids, pair_key(arc->caller, arc->callee)) = arc - graph->arcs.at;
}

void graph_init(struct graph *graph, const struct selection *selection, bool choose_time)
{
	*graph = (struct graph){selection};
	filter_profile(graph, choose_time);
	const struct profile *profile = &graph->profile;
	AUTO(table_deinit) struct table table;
	table_init(
	        &table, profile,
	        (struct view){profile->events.count ? 0 : NO_ID, BY_FUNCTION, .no_inline = true});
	table_add_arcs(&table);
	graph->estimated = table.totals_from == CALLERS_ESTIMATED;

	add_nodes(graph, &table);
	add_arcs(graph, &table);
	if (choose_time && graph->estimated)
		withhold_time(graph, &table);
	copy_times(graph, &table);
	if (table.totals_from == CALLERS_FROM_STACKS)
		split_arcs_by_stacks(graph, &table.tree);
	else
		split_arcs_in_proportion(graph);
	if (choose_time && graph->estimated) {
		filter_estimates(graph);
		add_up(graph);
	}
	filter_entries(graph);
}

void graph_deinit(struct graph *graph)
{
	vec_deinit(&graph->profile.samples);
	if (graph_owns_calls(graph)) {
		vec_deinit(&graph->profile.stacks);
		vec_deinit(&graph->profile.arcs);
	}
	vec_deinit(&graph->nodes);
	vec_deinit(&graph->arcs);
	digraph_deinit(&graph->out);
	digraph_deinit(&graph->in);
	arena_deinit(&graph->names);
}
