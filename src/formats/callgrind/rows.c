#include "formats/callgrind/rows.h"

#include "analysis/arcs.h"

static uint32_t hash_row(const struct callgrind_row *row)
{
	return hash_pair(pair_key(row->function, row->callee), pair_key(row->file, row->line));
}

static uint32_t find_row(const struct callgrind_rows *rows, const struct callgrind_row *row)
{
	index_each (id, &rows->index, hash_row(row))
		if (memcmp(&rows->all.at[id], row, offsetof(struct callgrind_row, calls)) == 0)
			return id;
	return NO_ID;
}

static uint32_t add_row(struct callgrind_rows *rows, struct callgrind_row row)
{
	uint32_t id = find_row(rows, &row);
	if (id != NO_ID)
		return id;
	row.costs = rows->costs.count;
	vec_grow(&rows->costs, row.costs + rows->groups.profile->events.count, 0);
	index_add(&rows->index, hash_row(&row), rows->all.count);
	vec_push(&rows->all, row);
	return rows->all.count - 1;
}

static void add_cost(struct callgrind_rows *rows, uint32_t row, uint32_t event, uint64_t cost)
{
	uint64_t *sum = &rows->costs.at[rows->all.at[row].costs + event];
	*sum = add_capped(*sum, cost);
}

/* A call takes a row that has a count if it can, so that no count has to be made up. */
static uint32_t row_for_call(struct callgrind_rows *rows, struct callgrind_row row)
{
	uint32_t id = find_row(rows, &row);
	if (id == NO_ID)
		id = map_get(&rows->counted, pair_key(row.function, row.callee));
	if (id != NO_ID)
		return id;
	/* The stack shows who made one of the calls whose caller the counter did not know. */
	uint32_t outside = map_get(&rows->counted, pair_key(rows->groups.cut, row.callee));
	row.calls = UNKNOWN;
	if (outside != NO_ID && rows->all.at[outside].calls > 0) {
		rows->all.at[outside].calls--;
		row.calls = 1;
	}
	return add_row(rows, row);
}

static struct callgrind_row row_of_arc(const struct callgrind_rows *rows,
                                       const struct profile_arc *arc)
{
	const struct profile *profile = rows->groups.profile;
	uint32_t caller = arc_caller(&rows->groups, arc);
	struct callgrind_row row = {caller == NO_ID ? rows->groups.cut : caller, arc->callee,
	                            NO_ID};
	uint32_t id = arc->site == NO_ID ? NO_ID : profile->locations.at[arc->site].frame;
	while (id != NO_ID && profile->frames.at[id].function != caller)
		id = profile->frames.at[id].outer;
	if (id != NO_ID) {
		row.file = profile->frames.at[id].file;
		row.line = profile->frames.at[id].line;
	}
	return row;
}

static void add_counts(struct callgrind_rows *rows)
{
	vec_each (arc, &rows->groups.profile->arcs) {
		if (arc->event != NO_ID || !arc->value)
			continue;
		struct callgrind_row row = row_of_arc(rows, arc);
		uint32_t id = *map_slot(&rows->counted, pair_key(row.function, row.callee)) =
		        add_row(rows, row);
		rows->all.at[id].calls = add_capped(rows->all.at[id].calls, arc->value);
	}
}

static struct callgrind_row row_of_line(const struct callgrind_rows *rows,
                                        const struct groups *lines, uint32_t id)
{
	const struct group *line = &lines->all.at[id];
	uint32_t function = line->function;
	if (function == NO_ID && line->binary != NO_ID)
		function = rows->groups.of_binary.at[line->binary];
	else if (function == NO_ID)
		function = id == lines->cut ? rows->groups.cut : rows->groups.unknown;
	return (struct callgrind_row){function, NO_ID, line->file, line->line};
}

/* Readers add up the calls to a function, so a recursive call must not bring its cost again. */
static void add_stacks(struct callgrind_rows *rows, const struct groups *lines)
{
	AUTO(call_tree_deinit) struct call_tree tree;
	call_tree_init(&tree, lines);
	AUTO(free) uint32_t *entered = NEW_ARRAY(uint32_t, rows->groups.all.count);
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, &tree);) {
		const struct tree_node *node = &tree.nodes.at[walk.node];
		struct callgrind_row own = row_of_line(rows, lines, node->group);
		if (walk.leaving) {
			entered[own.function]--;
			continue;
		}
		bool is_outermost = entered[own.function]++ == 0;
		if (node->self.weight)
			add_cost(rows, add_row(rows, own), lines->view.event, node->self.weight);
		if (node->parent == TREE_ROOT)
			continue;
		struct callgrind_row call =
		        row_of_line(rows, lines, tree.nodes.at[node->parent].group);
		call.callee = own.function;
		add_cost(rows, row_for_call(rows, call), lines->view.event,
		         is_outermost ? node->total.weight : 0);
	}
}

static void add_estimates(struct callgrind_rows *rows, uint32_t event)
{
	AUTO(table_deinit) struct table table;
	table_init(&table, rows->groups.profile, (struct view){event, BY_FUNCTION});
	vec_each (arc, &table.arcs) {
		struct callgrind_row call = {arc->caller == NO_ID ? rows->groups.cut : arc->caller,
		                             arc->callee, NO_ID};
		if (arc->total.weight && arc->total.weight != UNKNOWN)
			add_cost(rows, row_for_call(rows, call), event, arc->total.weight);
	}
}

static int compare_rows(const void *left, const void *right)
{
	const struct callgrind_row *a = left, *b = right;
	int order = COMPARE(pair_key(a->function, a->file), pair_key(b->function, b->file));
	return order ? order
	             : COMPARE(pair_key(a->line, a->callee + 1), pair_key(b->line, b->callee + 1));
}

void callgrind_rows_init(struct callgrind_rows *rows, const struct profile *profile, bool no_inline)
{
	*rows = (struct callgrind_rows){0};
	groups_init(&rows->groups, profile, (struct view){NO_ID, BY_FUNCTION, no_inline});
	add_counts(rows);
	AUTO(groups_deinit) struct groups lines;
	groups_init(&lines, profile, (struct view){NO_ID, BY_LINE, rows->groups.view.no_inline});
	for (uint32_t event = 0; event < profile->events.count; event++) {
		lines.view.event = event;
		add_stacks(rows, &lines);
		if (profile->run.callers_from == CALLERS_ESTIMATED)
			add_estimates(rows, event);
	}
	vec_each (arc, &profile->arcs)
		if (arc->event != NO_ID)
			add_cost(rows, row_for_call(rows, row_of_arc(rows, arc)), arc->event,
			         arc->value);
	vec_sort(&rows->all, compare_rows);
}

void callgrind_rows_deinit(struct callgrind_rows *rows)
{
	groups_deinit(&rows->groups);
	vec_deinit(&rows->all);
	vec_deinit(&rows->costs);
	index_deinit(&rows->index);
	map_deinit(&rows->counted);
}
