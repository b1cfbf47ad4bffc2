/* The stacks of one event as a tree of groups, with inlined frames spelled out. */
#pragma once

#include "analysis/cost.h"
#include "analysis/groups.h"

/** Node 0 stands above all stacks and has no group; its total is the event's. */
enum { TREE_ROOT = 0 };

struct tree_node {
	uint32_t parent; /* lower than the node's own id; NO_ID in the root */
	uint32_t group;
	uint32_t first_child, next_sibling; /* or NO_ID */
	struct cost self, total;
};

struct call_tree {
	VEC(struct tree_node) nodes; /* only those that some sample passes through */
	id_vec node_of_stack;        /* for the stacks of the event's samples, if groups are code */
	VEC(bool) recurses;          /* by node, with view.fold_recursion */
	struct index index;
};

void call_tree_init(struct call_tree *tree, const struct groups *groups);
void call_tree_deinit(struct call_tree *tree);
DEFINE_DEINIT(call_tree_deinit, struct call_tree)

/** For trees that are built by hand, from a zeroed one: the first node is the root. */
uint32_t call_tree_add(struct call_tree *tree, uint32_t parent, uint32_t group);
/** Likewise, but gives the group's child if there is one. Use it for all nodes but the root. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t group);
/** Links each node's children from the costliest to the cheapest. */
void call_tree_sort(struct call_tree *tree);

/**
 * A depth-first walk that enters and later leaves each node but the root, without recursion:
 *
 *	for (struct tree_walk walk = {0}; tree_walk_next(&walk, tree);)
 */
struct tree_walk {
	uint32_t node;
	uint32_t depth; /* 1 in the root's children */
	bool leaving;   /* set it on entering a node to pass over its children and its leaving */
};

bool tree_walk_next(struct tree_walk *walk, const struct call_tree *tree);
