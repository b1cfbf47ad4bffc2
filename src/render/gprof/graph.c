#include "render/gprof/graph.h"

#include "analysis/propagate.h"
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

struct cycle_start {
	uint64_t address;
	uint32_t cycle; /* as the table numbers it */
};

static int by_address(const void *left, const void *right)
{
	const struct cycle_start *a = left, *b = right;
	return a->address != b->address ? COMPARE(a->address, b->address)
	                                : COMPARE(a->cycle, b->cycle);
}

/** Numbers the cycles in order of address, as gprof does. */
static void add_cycles(struct graph *graph, const struct table *table)
{
	AUTO(vec_deinit) VEC(struct cycle_start) members = {0};
	for (size_t id = 0; id < table->rows.count; id++)
		if (table->rows.at[id].cycle)
			vec_push(&members, {graph->nodes.at[id].function.facts.address,
			                    table->rows.at[id].cycle});
	vec_sort(&members, by_address);
	AUTO(map_deinit) struct map wholes = {0};
	vec_each (member, &members) {
		uint32_t *whole = map_slot(&wholes, member->cycle);
		if (*whole != NO_ID)
			continue;
		*whole = graph->nodes.count;
		uint32_t number = wholes.entries.count;
		const char *name = arena_printf(&graph->names, "<cycle %u>", number);
		vec_push(&graph->nodes, {.function = {name, name, {UNKNOWN}},
		                         .cycle = *whole,
		                         .number = number,
		                         .is_real = true});
	}
	for (size_t id = 0; id < table->rows.count; id++)
		graph->nodes.at[id].cycle = map_get(&wholes, table->rows.at[id].cycle);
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
		count_calls(graph, vec_last(&graph->arcs));
		vec_push(&graph->out.edges, {arc->caller, arc->callee});
		vec_push(&graph->in.edges,
		         {arc->caller == NO_ID ? NO_ID : arc->callee, arc->caller});
	}
	digraph_index(&graph->out, graph->nodes.count);
	digraph_index(&graph->in, graph->nodes.count);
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

static void sum_cycles(struct graph *graph)
{
	graph->total = 0;
	vec_each (node, &graph->nodes)
		if (node->number)
			node->self = node->children = 0;
	vec_each (node, &graph->nodes) {
		if (node->number)
			continue;
		graph->total += node->self;
		if (node->cycle != NO_ID) {
			graph->nodes.at[node->cycle].self += node->self;
			graph->nodes.at[node->cycle].children += node->children;
		}
	}
}

static void time_nodes(struct graph *graph, const struct table *table)
{
	for (size_t id = 0; id < table->rows.count; id++) {
		uint64_t self = table->rows.at[id].self.weight,
		         total = table->rows.at[id].total.weight;
		graph->nodes.at[id].self = self;
		graph->nodes.at[id].children = total == UNKNOWN ? 0 : total - MIN(self, total);
	}
	sum_cycles(graph);
}

/** Stacks tell how much of an arc's time was the callee's own. Otherwise it is in proportion. */
static void time_arcs(struct graph *graph, const struct table *table)
{
	AUTO(map_deinit) struct map ids = {0};
	bool by_stacks = table->totals_from == CALLERS_FROM_STACKS;
	for (size_t id = 0; by_stacks && id < graph->arcs.count; id++)
		*map_slot(&ids, pair_key(graph->arcs.at[id].caller, graph->arcs.at[id].callee)) =
		        id;
	for (size_t i = TREE_ROOT + 1; by_stacks && i < table->tree.nodes.count; i++) {
		const struct tree_node *node = &table->tree.nodes.at[i];
		uint32_t id = map_get(
		        &ids, pair_key(table->tree.nodes.at[node->parent].group, node->group));
		if (id != NO_ID)
			graph->arcs.at[id].self += node->self.weight;
	}
	for (size_t id = 0; id < graph->arcs.count; id++) {
		struct graph_arc *arc = &graph->arcs.at[id];
		const struct graph_node *callee = graph_whole_of(graph, arc->callee);
		uint64_t weight = table->arcs.at[id].total.weight;
		double total = weight == UNKNOWN ? 0 : weight;
		if (!by_stacks)
			arc->self = total * share_of(callee->self, callee->self + callee->children);
		arc->children = fmax(total - arc->self, 0);
	}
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
	/* Measured times hold for each function of a cycle, so there is no need to lump them. */
	if (graph->estimated)
		add_cycles(graph, &table);
	add_arcs(graph, &table);
	if (choose_time && graph->estimated)
		withhold_time(graph, &table);
	time_nodes(graph, &table);
	time_arcs(graph, &table);
	if (choose_time && graph->estimated) {
		filter_estimates(graph);
		sum_cycles(graph);
	}
	filter_entries(graph);
}

void graph_deinit(struct graph *graph)
{
	vec_deinit(&graph->profile.samples);
	vec_deinit(&graph->profile.stacks);
	vec_deinit(&graph->profile.arcs);
	vec_deinit(&graph->nodes);
	vec_deinit(&graph->arcs);
	digraph_deinit(&graph->out);
	digraph_deinit(&graph->in);
	arena_deinit(&graph->names);
}
