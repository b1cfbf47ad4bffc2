#include "analysis/call_tree.h"

#include "base/sorted.h"

static void link_first(struct call_tree *tree, uint32_t id)
{
	struct tree_node *node = &tree->nodes.at[id], *parent = &tree->nodes.at[node->parent];
	node->next_sibling = parent->first_child;
	parent->first_child = id;
}

uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t group)
{
	uint32_t id = tree->nodes.count;
	vec_push(&tree->nodes, {parent, group, NO_ID, NO_ID});
	vec_push(&tree->recurses, false);
	if (parent != NO_ID)
		link_first(tree, id);
	return id;
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t group)
{
	/* A node's latest child is at hand, so only the earlier ones are in the index. */
	uint32_t latest = tree->nodes.at[parent].first_child;
	if (latest == NO_ID)
		return call_tree_add(tree, parent, group);
	if (tree->nodes.at[latest].group == group)
		return latest;
	uint32_t hash = hash_pair(parent, group);
	index_each (id, &tree->index, hash)
		if (tree->nodes.at[id].parent == parent && tree->nodes.at[id].group == group)
			return id;
	index_add(&tree->index, hash_pair(parent, tree->nodes.at[latest].group), latest);
	return call_tree_add(tree, parent, group);
}

static bool is_shown(const struct groups *groups, const struct profile_sample *sample)
{
	return profile_event_includes(groups->profile, groups->view.event, sample->event);
}

/* The node that a later stack will hang from, or the root if that is not known yet. */
static const struct tree_node *node_above(const struct call_tree *tree,
                                          const struct profile *profile, size_t stack)
{
	uint32_t parent = stack < profile->stacks.count ? profile->stacks.at[stack].parent : NO_ID;
	uint32_t node = parent == NO_ID ? NO_ID : tree->node_of_stack.at[parent];
	return &tree->nodes.at[node == NO_ID ? TREE_ROOT : node];
}

static void add_stacks(struct call_tree *tree, const struct groups *groups)
{
	const struct profile *profile = groups->profile;
	vec_grow(&tree->node_of_stack, profile->stacks.count, 0xff);
	uint32_t *nodes = tree->node_of_stack.at;
	/* First mark the stacks that are in use. */
	vec_each (sample, &profile->samples)
		for (uint32_t id = sample->stack;
		     is_shown(groups, sample) && id != NO_ID && nodes[id] == NO_ID;
		     id = profile->stacks.at[id].parent)
			nodes[id] = TREE_ROOT;

	AUTO(vec_deinit) id_vec chain = {0};
	for (size_t id = 0; id < profile->stacks.count; id++) {
		if (nodes[id] == NO_ID)
			continue;
		__builtin_prefetch(node_above(tree, profile, id + 2 * PREFETCH_AHEAD));
		uint32_t child = node_above(tree, profile, id + PREFETCH_AHEAD)->first_child;
		if (child != NO_ID)
			__builtin_prefetch(&tree->nodes.at[child]);
		struct profile_stack stack = profile->stacks.at[id];
		uint32_t node = stack.parent == NO_ID ? TREE_ROOT : nodes[stack.parent];
		groups_at(groups, stack.location, &chain);
		for (size_t i = chain.count; i-- > 0;) {
			if (groups->view.fold_recursion &&
			    tree->nodes.at[node].group == chain.at[i])
				tree->recurses.at[node] = true;
			else
				node = call_tree_child(tree, node, chain.at[i]);
		}
		nodes[id] = node;
	}
}

static uint32_t node_of_sample(struct call_tree *tree, const struct groups *groups,
                               const struct profile_sample *sample)
{
	if (groups_are_tasks(groups))
		return call_tree_child(tree, TREE_ROOT, groups_of_sample(groups, sample));
	uint32_t node = tree->node_of_stack.at[sample->stack];
	return tree->nodes.at[node].group == groups->cut
	               ? call_tree_child(tree, node, groups->unknown)
	               : node;
}

void call_tree_init(struct call_tree *tree, const struct groups *groups)
{
	*tree = (struct call_tree){0};
	call_tree_add(tree, NO_ID, NO_ID);
	if (!groups_are_tasks(groups))
		add_stacks(tree, groups);
	vec_each (sample, &groups->profile->samples) {
		if (!is_shown(groups, sample))
			continue;
		uint32_t node = node_of_sample(tree, groups, sample);
		cost_add(&tree->nodes.at[node].self, cost_of_sample(sample));
	}
	index_deinit(&tree->index);
	for (size_t id = tree->nodes.count - 1; id != TREE_ROOT; id--) {
		struct tree_node *node = &tree->nodes.at[id];
		cost_add(&node->total, node->self);
		cost_add(&tree->nodes.at[node->parent].total, node->total);
	}
}

void call_tree_deinit(struct call_tree *tree)
{
	vec_deinit(&tree->nodes);
	vec_deinit(&tree->node_of_stack);
	index_deinit(&tree->index);
	vec_deinit(&tree->recurses);
}

void call_tree_sort(struct call_tree *tree)
{
	struct ranked {
		uint64_t weight;
		uint32_t node;
	};
	AUTO(vec_deinit) VEC(struct ranked) order = {0};
	for (size_t id = tree->nodes.count; id-- > 0;) {
		tree->nodes.at[id].first_child = NO_ID;
		if (id != TREE_ROOT)
			vec_push(&order, {tree->nodes.at[id].total.weight, id});
	}
	vec_sort_by(&order, weight);
	vec_each (ranked, &order)
		link_first(tree, ranked->node);
}

bool tree_walk_next(struct tree_walk *walk, const struct call_tree *tree)
{
	const struct tree_node *node = &tree->nodes.at[walk->node];
	if (!walk->leaving && node->first_child != NO_ID)
		*walk = (struct tree_walk){node->first_child, walk->depth + 1, false};
	else if (!walk->leaving)
		walk->leaving = true;
	else if (node->next_sibling != NO_ID)
		*walk = (struct tree_walk){node->next_sibling, walk->depth, false};
	else
		*walk = (struct tree_walk){node->parent, walk->depth - 1, true};
	return walk->node != TREE_ROOT;
}
