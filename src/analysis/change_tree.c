#include "analysis/change_tree.h"

static void add_run(struct change_tree *changes, const struct diff_run *run, bool flat)
{
	const struct call_tree *own = &run->table.tree;
	AUTO(free) uint32_t *joint = NEW_ARRAY(uint32_t, own->nodes.count);
	for (size_t id = TREE_ROOT + 1; id < own->nodes.count; id++) {
		const struct tree_node *node = &own->nodes.at[id];
		joint[id] = call_tree_child(&changes->tree, flat ? TREE_ROOT : joint[node->parent],
		                            run->row_of_group.at[node->group]);
		vec_grow(&changes->old, changes->tree.nodes.count, 0);
		uint64_t *self = run->side == OLD ? &changes->old.at[joint[id]].self
		                                  : &changes->tree.nodes.at[joint[id]].self.weight;
		*self = add_capped(*self, node->self.weight);
	}
}

static void add_totals(struct change_tree *changes)
{
	struct tree_node *nodes = changes->tree.nodes.at;
	struct old_weight *old = changes->old.at;
	for (size_t id = changes->tree.nodes.count - 1; id != TREE_ROOT; id--) {
		uint32_t parent = nodes[id].parent;
		cost_add(&nodes[id].total, nodes[id].self);
		cost_add(&nodes[parent].total, nodes[id].total);
		old[id].total = add_capped(old[id].total, old[id].self);
		old[parent].total = add_capped(old[parent].total, old[id].total);
	}
}

void change_tree_init(struct change_tree *changes, const struct diff *diff)
{
	*changes = (struct change_tree){0};
	call_tree_add(&changes->tree, NO_ID, NO_ID);
	vec_grow(&changes->old, 1, 0);
	bool flat = false;
	vec_each (run, &diff->runs)
		flat |= run->table.totals_from != CALLERS_FROM_STACKS;
	vec_each (run, &diff->runs)
		add_run(changes, run, flat);
	add_totals(changes);
	call_tree_sort(&changes->tree);

	uint64_t wholes[SIDES] = {changes->old.at[TREE_ROOT].total,
	                          changes->tree.nodes.at[TREE_ROOT].total.weight};
	for (enum side side = OLD; side < SIDES; side++)
		changes->scale[side] =
		        share_of(1, diff->by_shares ? wholes[side] : diff->run_count[side]);
}

void change_tree_deinit(struct change_tree *changes)
{
	call_tree_deinit(&changes->tree);
	vec_deinit(&changes->old);
}
