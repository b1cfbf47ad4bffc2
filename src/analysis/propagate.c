#include "analysis/propagate.h"

#include "analysis/digraph.h"

struct component_sums {
	uint64_t total;
	uint64_t calls_in;   /* from outside it */
	uint64_t calls_paid; /* those of them that have been given their part of the total */
	uint64_t brought_in; /* the measured cost of those calls */
	uint32_t size, cycle;
};

struct propagation {
	struct table *table;
	struct digraph graph;
	struct components components;
	struct component_sums *sums;
};

static struct component_sums *sums_of(const struct propagation *state, uint32_t group)
{
	return group == NO_ID ? NULL : &state->sums[state->components.of_vertex.at[group]];
}

static bool is_internal(const struct propagation *state, const struct table_arc *arc)
{
	return sums_of(state, arc->caller) == sums_of(state, arc->callee);
}

static uint64_t part_paid(const struct component_sums *callee)
{
	return (unsigned __int128)callee->total * callee->calls_paid / callee->calls_in;
}

/* By differences, so that the rounded parts add up to the whole. */
static void estimate_arc(const struct propagation *state, struct table_arc *arc)
{
	struct component_sums *callee = sums_of(state, arc->callee);
	if (is_internal(state, arc)) {
		arc->total.weight = UNKNOWN;
	} else if (arc->calls != UNKNOWN && callee->calls_in > 0) {
		uint64_t before = part_paid(callee);
		callee->calls_paid = add_capped(callee->calls_paid, arc->calls);
		arc->total.weight = part_paid(callee) - before;
	}
}

/* A row's own cost and that of its calls to other components, whose totals are known by now. */
static void add_member(struct propagation *state, uint32_t group)
{
	struct table *table = state->table;
	uint64_t total = table->rows.at[group].self.weight;
	digraph_each_out (edge, &state->graph, group) {
		struct table_arc *arc = &table->arcs.at[edge];
		if (table->totals_from == CALLERS_ESTIMATED)
			estimate_arc(state, arc);
		if (!is_internal(state, arc))
			total = add_capped(total, arc->total.weight);
	}
	table->rows.at[group].total.weight = MIN(total, table->whole.weight);
	struct component_sums *sums = sums_of(state, group);
	sums->total = MIN(add_capped(sums->total, total), table->whole.weight);
	sums->size++;
}

/*
 * A member of a cycle costs what the calls to it do, and perhaps what no call brought into the
 * cycle. That is only a bound where the arcs hold a cost once for each turn.
 */
static void bound_cycles(const struct propagation *state)
{
	struct table *table = state->table;
	AUTO(free) uint64_t *incoming = NEW_ARRAY(uint64_t, table->rows.count);
	vec_each (arc, &table->arcs) {
		struct component_sums *callee = sums_of(state, arc->callee);
		arc->total.weight = MIN(arc->total.weight, callee->total);
		if (arc->caller != arc->callee)
			incoming[arc->callee] =
			        add_capped(incoming[arc->callee], arc->total.weight);
		if (!is_internal(state, arc))
			callee->brought_in = add_capped(callee->brought_in, arc->total.weight);
		else if (!arc->total.weight)
			arc->total.weight = UNKNOWN;
	}
	for (size_t group = 0; group < table->rows.count; group++) {
		const struct component_sums *cycle = sums_of(state, group);
		uint64_t *total = &table->rows.at[group].total.weight;
		uint64_t most = add_capped(incoming[group],
		                           cycle->total - MIN(cycle->brought_in, cycle->total));
		*total = MAX(*total, MIN(most, cycle->total));
	}
}

void propagate_totals(struct table *table)
{
	AUTO(free)
	struct component_sums *sums = NEW_ARRAY(struct component_sums, table->rows.count);
	struct propagation state = {.table = table, .sums = sums};
	vec_each (arc, &table->arcs)
		vec_push(&state.graph.edges, {arc->caller, arc->callee});
	digraph_index(&state.graph, table->rows.count);
	components_init(&state.components, &state.graph);

	vec_each (arc, &table->arcs) {
		struct component_sums *callee = sums_of(&state, arc->callee);
		if (!is_internal(&state, arc) && arc->calls != UNKNOWN)
			callee->calls_in = add_capped(callee->calls_in, arc->calls);
	}
	vec_each (member, &state.components.members)
		add_member(&state, *member);
	vec_each (arc, &table->arcs)
		if (table->totals_from == CALLERS_ESTIMATED && arc->caller == NO_ID)
			estimate_arc(&state, arc);
	if (table->totals_from == CALLERS_FROM_ARCS)
		bound_cycles(&state);

	uint32_t cycles = 0;
	for (size_t group = 0; group < table->rows.count; group++) {
		struct component_sums *component = sums_of(&state, group);
		if (component->size > 1 && !component->cycle)
			component->cycle = ++cycles;
		table->rows.at[group].cycle = component->cycle;
	}
	components_deinit(&state.components);
	digraph_deinit(&state.graph);
}
