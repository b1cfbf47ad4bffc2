/* The calls of both sides of a diff in one tree, for differential flame graphs. */
#pragma once

#include "analysis/diff.h"

struct old_weight {
	uint64_t self, total;
};

/** Unless every run has stacks, the tree has one level, of self costs. */
struct change_tree {
	struct call_tree tree; /* sorted; its groups are the diff's rows, and its costs NEW's */
	VEC(struct old_weight) old; /* by node */
	double scale[SIDES];        /* from a weight, summed over runs, to a value of the diff */
};

void change_tree_init(struct change_tree *changes, const struct diff *diff);
void change_tree_deinit(struct change_tree *changes);
DEFINE_DEINIT(change_tree_deinit, struct change_tree)
