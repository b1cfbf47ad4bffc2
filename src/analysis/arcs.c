#include "analysis/arcs.h"

static uint32_t find_arc(struct table *table, struct map *known, uint32_t caller, uint32_t callee)
{
	uint32_t *id = map_slot(known, pair_key(caller, callee));
	if (*id == NO_ID) {
		*id = table->arcs.count;
		uint64_t weight = table->totals_from == CALLERS_UNKNOWN ? UNKNOWN : 0;
		vec_push(&table->arcs, {caller, callee, {weight}, UNKNOWN});
	}
	return *id;
}

static void add_stack_arcs(struct table *table, struct map *known)
{
	const struct tree_node *nodes = table->tree.nodes.at;
	AUTO(free) uint32_t *arc_into = NEW_ARRAY(uint32_t, table->tree.nodes.count);
	AUTO(free) uint32_t *entered = NEW_ARRAY(uint32_t, table->tree.nodes.count);
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, &table->tree);) {
		const struct tree_node *node = &nodes[walk.node];
		if (node->parent == TREE_ROOT)
			continue;
		if (walk.leaving) {
			entered[arc_into[walk.node]]--;
			continue;
		}
		uint32_t caller = nodes[node->parent].group;
		uint32_t arc = find_arc(table, known, caller == table->groups.cut ? NO_ID : caller,
		                        node->group);
		arc_into[walk.node] = arc;
		if (entered[arc]++ == 0)
			cost_add(&table->arcs.at[arc].total, node->total);
	}
}

uint32_t arc_caller(const struct groups *groups, const struct profile_arc *arc)
{
	const struct profile *profile = groups->profile;
	if (groups->view.no_inline || arc->site == NO_ID)
		return arc->caller;
	uint32_t frame = profile->locations.at[arc->site].frame;
	if (frame == NO_ID || profile_machine_function(profile, frame) != arc->caller)
		return arc->caller;
	return profile->frames.at[frame].function;
}

static void add_counted_arcs(struct table *table, struct map *known)
{
	const struct groups *groups = &table->groups;
	vec_each (counted, &groups->profile->arcs) {
		uint32_t id = find_arc(table, known, arc_caller(groups, counted), counted->callee);
		struct table_arc *arc = &table->arcs.at[id];
		if (counted->event == NO_ID)
			arc->calls =
			        add_capped(arc->calls == UNKNOWN ? 0 : arc->calls, counted->value);
		else if (table->totals_from == CALLERS_FROM_ARCS &&
		         profile_event_includes(groups->profile, groups->view.event,
		                                counted->event))
			arc->total.weight = add_capped(arc->total.weight, counted->value);
	}
}

void arcs_collect(struct table *table)
{
	AUTO(map_deinit) struct map known = {0};
	if (table->totals_from == CALLERS_FROM_STACKS)
		add_stack_arcs(table, &known);
	if (table->groups.view.by == BY_FUNCTION)
		add_counted_arcs(table, &known);
}
