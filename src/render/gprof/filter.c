#include "render/gprof/filter.h"

/** The machine-code function of a stack's innermost location, or NULL. */
static const struct selected *function_of(const struct selection *selection, uint32_t stack)
{
	const struct profile *profile = selection->profile;
	uint32_t location = profile->stacks.at[stack].location;
	uint32_t frame = location == NO_ID ? NO_ID : profile->locations.at[location].frame;
	return frame == NO_ID ? NULL
	                      : &selection->functions[profile_machine_function(profile, frame)];
}

/** For each stack, whether its time counts. The innermost function that a symspec names decides. */
static bool *choose_stacks(const struct selection *selection)
{
	const struct profile *profile = selection->profile;
	bool *chosen = NEW_ARRAY(bool, profile->stacks.count);
	for (uint32_t id = 0; id < profile->stacks.count; id++) {
		const struct selected *function = function_of(selection, id);
		uint32_t parent = profile->stacks.at[id].parent;
		chosen[id] = parent == NO_ID ? !is_narrowed(selection, GPROF_TIME) : chosen[parent];
		if (function && is_wanted(function, GPROF_TIME))
			chosen[id] = true;
		else if (function && is_unwanted(function, GPROF_TIME))
			chosen[id] = false;
	}
	return chosen;
}

static void filter_samples(struct graph *graph, bool choose_time)
{
	const struct selection *selection = graph->selection;
	bool by_stack = choose_time && graph->profile.run.callers_from == CALLERS_FROM_STACKS;
	AUTO(free) bool *chosen = by_stack ? choose_stacks(selection) : NULL;
	vec_each (sample, &selection->profile->samples) {
		const struct selected *function = function_of(selection, sample->stack);
		if (is_selected(selection, function ? function : &(struct selected){0},
		                GPROF_FLAT) &&
		    (!chosen || chosen[sample->stack]))
			vec_push(&graph->profile.samples, *sample);
	}
}

static void delete_arcs(struct graph *graph, const char *pair)
{
	struct profile *profile = &graph->profile;
	const char *slash = strchr(pair, '/');
	AUTO(free) char *from = mem_printf("%.*s", (int)(slash - pair), pair);
	AUTO(free) bool *callers = NEW_ARRAY(bool, profile->functions.count);
	AUTO(free) bool *callees = NEW_ARRAY(bool, profile->functions.count);
	selection_match(graph->selection, from, callers);
	selection_match(graph->selection, slash + 1, callees);
	size_t kept = 0;
	vec_each (arc, &profile->arcs)
		if (arc->caller == NO_ID || !callers[arc->caller] || !callees[arc->callee])
			profile->arcs.at[kept++] = *arc;
	profile->arcs.count = kept;

	/* A stack that holds the arc is cut there, so the caller is charged nothing for it. */
	const struct selected *all = graph->selection->functions;
	vec_each (stack, &profile->stacks) {
		if (stack->parent == NO_ID)
			continue;
		const struct selected *caller = function_of(graph->selection, stack->parent);
		const struct selected *callee =
		        function_of(graph->selection, stack - profile->stacks.at);
		if (caller && callee && callers[caller - all] && callees[callee - all])
			stack->parent = NO_ID;
	}
}

void filter_profile(struct graph *graph, bool choose_time)
{
	const struct profile *whole = graph->selection->profile;
	struct profile *part = &graph->profile;
	*part = *whole;
	part->samples = (__typeof__(part->samples)){0};
	filter_samples(graph, choose_time);
	if (!graph_owns_calls(graph))
		return;
	part->stacks = (__typeof__(part->stacks)){0};
	part->arcs = (__typeof__(part->arcs)){0};
	vec_each (stack, &whole->stacks)
		vec_push(&part->stacks, *stack);
	vec_each (arc, &whole->arcs)
		vec_push(&part->arcs, *arc);
	vec_each (pair, &graph->selection->options->deleted_arcs)
		delete_arcs(graph, *pair);
}

/** What the callers of a function, or of its cycle, have handed down to it. */
static double inherited_share(const struct graph *graph, const double *handed, uint32_t id)
{
	const struct graph_node *whole = graph_whole_of(graph, id);
	return whole->calls ? handed[whole - graph->nodes.at] / whole->calls
	                    : !is_narrowed(graph->selection, GPROF_TIME);
}

static void hand_down(struct graph *graph, double *handed, struct graph_arc *arc, double share)
{
	arc->self *= share;
	arc->children *= share;
	if (!graph_arc_is_inner(graph, arc))
		handed[graph_whole_of(graph, arc->callee) - graph->nodes.at] += share * arc->calls;
}

void filter_estimates(struct graph *graph)
{
	AUTO(free) double *handed = NEW_ARRAY(double, graph->nodes.count);
	vec_each (arc, &graph->arcs)
		if (arc->caller == NO_ID)
			hand_down(graph, handed, arc, !is_narrowed(graph->selection, GPROF_TIME));
	AUTO(components_deinit) struct components components;
	components_init(&components, &graph->out);
	for (size_t i = components.members.count; i-- > 0;) {
		uint32_t id = components.members.at[i];
		struct graph_node *node = &graph->nodes.at[id];
		double share = inherited_share(graph, handed, id);
		if (is_wanted(&node->function, GPROF_TIME) ||
		    is_unwanted(&node->function, GPROF_TIME))
			share = is_wanted(&node->function, GPROF_TIME);
		node->self *= share;
		node->children *= share;
		digraph_each_out (edge, &graph->out, id)
			hand_down(graph, handed, &graph->arcs.at[edge], share);
	}
}

/** For each node, whether nothing outside its own recursion is known to call it. */
static bool *find_roots(const struct graph *graph)
{
	AUTO(components_deinit) struct components components;
	components_init(&components, &graph->out);
	const uint32_t *component = components.of_vertex.at;
	AUTO(free) bool *is_called = NEW_ARRAY(bool, graph->nodes.count);
	vec_each (arc, &graph->arcs)
		if (arc->caller != NO_ID && component[arc->caller] != component[arc->callee])
			is_called[component[arc->callee]] = true;
	bool *is_root = NEW_ARRAY(bool, graph->nodes.count);
	for (size_t id = 0; id < graph->nodes.count; id++)
		is_root[id] = !is_called[component[id]] && !graph->nodes.at[id].number;
	return is_root;
}

static void admit(struct graph *graph, uint32_t id, id_vec *queue)
{
	struct graph_node *node = &graph->nodes.at[id];
	if (node->printed || is_unwanted(&node->function, GPROF_GRAPH))
		return;
	node->printed = graph_whole_of(graph, id)->printed = true;
	vec_push(queue, id);
}

void filter_entries(struct graph *graph)
{
	AUTO(free) bool *is_root = find_roots(graph);
	AUTO(vec_deinit) id_vec queue = {0};
	bool narrowed = is_narrowed(graph->selection, GPROF_GRAPH);
	for (uint32_t id = 0; id < graph->nodes.count; id++)
		if (narrowed ? is_wanted(&graph->nodes.at[id].function, GPROF_GRAPH) : is_root[id])
			admit(graph, id, &queue);
	for (size_t i = 0; i < queue.count; i++)
		digraph_each_out (edge, &graph->out, queue.at[i])
			admit(graph, graph->arcs.at[edge].callee, &queue);
}
