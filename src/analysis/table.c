#include "analysis/table.h"

#include "analysis/arcs.h"
#include "analysis/propagate.h"

static void add_stack_totals(struct table *table)
{
	AUTO(free) uint32_t *entered = NEW_ARRAY(uint32_t, table->rows.count);
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, &table->tree);) {
		const struct tree_node *node = &table->tree.nodes.at[walk.node];
		if (walk.leaving)
			entered[node->group]--;
		else if (entered[node->group]++ == 0)
			cost_add(&table->rows.at[node->group].total, node->total);
	}
}

static void add_calls(struct table *table)
{
	const struct profile *profile = table->groups.profile;
	for (size_t id = 0; id < profile->functions.count; id++) {
		if (profile->functions.at[id].counted && !profile->functions.at[id].inlined) {
			table->rows.at[id].calls = 0;
			table->has_calls = true;
		}
	}
	vec_each (arc, &profile->arcs) {
		struct table_row *row = &table->rows.at[arc->callee];
		if (arc->event == NO_ID && row->calls != UNKNOWN)
			row->calls = add_capped(row->calls, arc->value);
	}
}

static enum callers_from source_of_totals(const struct groups *groups)
{
	enum callers_from from = groups->profile->run.callers_from;
	if (groups->view.event == NO_ID)
		return CALLERS_UNKNOWN;
	if (groups_are_tasks(groups) || from == CALLERS_FROM_STACKS)
		return CALLERS_FROM_STACKS;
	return groups->view.by == BY_FUNCTION ? from : CALLERS_UNKNOWN;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct table *table = context;
	uint32_t first = *(const uint32_t *)left, second = *(const uint32_t *)right;
	const struct table_row *a = &table->rows.at[first], *b = &table->rows.at[second];
	/* Adding 1 puts UNKNOWN last. */
	int orders[] = {
	        [SORT_BY_SELF] = COMPARE(b->self.weight, a->self.weight),
	        [SORT_BY_TOTAL] = COMPARE(b->total.weight + 1, a->total.weight + 1),
	        [SORT_BY_CALLS] = COMPARE(b->calls + 1, a->calls + 1),
	};
	int order = orders[table->sort];
	for (size_t i = 0; !order && i < COUNT_OF(orders); i++)
		order = orders[i];
	if (!order)
		order = strcmp(table->groups.all.at[first].name, table->groups.all.at[second].name);
	/* Ids follow the order in which threads found the names, which varies. */
	if (!order)
		order = COMPARE(table->groups.all.at[first].binary,
		                table->groups.all.at[second].binary);
	return order ? order : COMPARE(first, second);
}

void table_rank(struct table *table, enum table_sort sort, const bool *keep)
{
	size_t kept = 0;
	vec_each (group, &table->order) {
		table->rows.at[*group].rank = NO_ID;
		if (!keep || keep[*group])
			table->order.at[kept++] = *group;
	}
	table->order.count = kept;
	table->sort = sort;
	if (kept > 1)
		qsort_r(table->order.at, kept, sizeof(uint32_t), compare_rows, table);
	for (size_t rank = 0; rank < kept; rank++)
		table->rows.at[table->order.at[rank]].rank = rank;
}

static void list_rows(struct table *table)
{
	const struct groups *groups = &table->groups;
	AUTO(free) bool *listed = NEW_ARRAY(bool, table->rows.count);
	for (size_t id = TREE_ROOT + 1; id < table->tree.nodes.count; id++)
		listed[table->tree.nodes.at[id].group] = true;
	listed[groups->cut] = false;
	for (size_t i = 0; groups->view.by == BY_FUNCTION && i < groups->profile->arcs.count; i++) {
		const struct profile_arc *arc = &groups->profile->arcs.at[i];
		uint32_t caller = arc_caller(groups, arc);
		listed[arc->callee] = true;
		if (caller != NO_ID)
			listed[caller] = true;
	}
	for (size_t id = 0; id < table->rows.count; id++)
		if (listed[id] || table->rows.at[id].calls != UNKNOWN)
			vec_push(&table->order, id);
}

void table_init(struct table *table, const struct profile *profile, struct view view)
{
	*table = (struct table){0};
	groups_init(&table->groups, profile, view);
	table_fill(table);
}

void table_fill(struct table *table)
{
	call_tree_init(&table->tree, &table->groups);
	table->whole = table->tree.nodes.at[TREE_ROOT].total;
	table->totals_from = source_of_totals(&table->groups);

	struct table_row empty = {.calls = UNKNOWN, .rank = NO_ID};
	empty.total.weight = table->totals_from == CALLERS_UNKNOWN ? UNKNOWN : 0;
	for (size_t id = 0; id < table->groups.all.count; id++)
		vec_push(&table->rows, empty);
	for (size_t id = TREE_ROOT + 1; id < table->tree.nodes.count; id++) {
		const struct tree_node *node = &table->tree.nodes.at[id];
		cost_add(&table->rows.at[node->group].self, node->self);
	}
	if (table->groups.view.by == BY_FUNCTION)
		add_calls(table);
	if (table->totals_from == CALLERS_FROM_STACKS) {
		add_stack_totals(table);
	} else if (table->totals_from != CALLERS_UNKNOWN) {
		table_add_arcs(table);
	}
	list_rows(table);
	table_rank(table, SORT_BY_SELF, NULL);
}

void table_deinit(struct table *table)
{
	groups_deinit(&table->groups);
	call_tree_deinit(&table->tree);
	vec_deinit(&table->rows);
	vec_deinit(&table->order);
	vec_deinit(&table->arcs);
}

static int compare_arcs(const void *left, const void *right)
{
	const struct table_arc *a = left, *b = right;
	int order = COMPARE(b->total.weight + 1, a->total.weight + 1);
	order = order ? order : COMPARE(b->calls + 1, a->calls + 1);
	return order ? order
	             : COMPARE(pair_key(a->caller, a->callee), pair_key(b->caller, b->callee));
}

void table_add_arcs(struct table *table)
{
	if (table->has_arcs)
		return;
	table->has_arcs = true;
	arcs_collect(table);
	if (table->totals_from == CALLERS_FROM_ARCS || table->totals_from == CALLERS_ESTIMATED)
		propagate_totals(table);
	vec_sort(&table->arcs, compare_arcs);
}

uint64_t *table_self_of_event(const struct table *table, uint32_t event)
{
	const struct profile *profile = table->groups.profile;
	uint64_t *self = NEW_ARRAY(uint64_t, table->rows.count);
	vec_each (sample, &profile->samples) {
		if (!profile_event_includes(profile, event, sample->event))
			continue;
		uint32_t group = groups_of_sample(&table->groups, sample);
		self[group] = add_capped(self[group], sample->weight);
	}
	return self;
}

bool table_is_sampled(const struct table *table)
{
	uint32_t event = table->groups.view.event;
	return event != NO_ID && !table->groups.profile->events.at[event].exact;
}

double table_margin(const struct table *table, struct cost cost)
{
	if (!table_is_sampled(table) || table->whole.samples == 0 ||
	    (cost.samples == 0 && cost.weight > 0))
		return NAN;
	/* The variance of none or of all is 0, which claims too much: give the exact limit. */
	if (cost.weight == 0 || cost.weight == table->whole.weight)
		return 1 - pow(1 - 0.95, 1.0 / table->whole.samples);
	return Z_95 * sqrt(cost_share_variance(cost, table->whole));
}
