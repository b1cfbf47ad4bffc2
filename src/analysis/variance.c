/*
 * The successive-difference estimator for systematic samples: each time that a thread's samples
 * enter or leave a group adds half a squared weight. Where functions alternate faster than the
 * sampling, that comes to the binomial variance.
 */
#include "analysis/variance.h"

/* For each node, the nearest one at or above it that is the outermost of its group. */
static uint32_t *outermost_nodes(const struct table *table)
{
	const struct call_tree *tree = &table->tree;
	uint32_t *outermost = NEW_ARRAY(uint32_t, tree->nodes.count);
	AUTO(free) uint32_t *entered = NEW_ARRAY(uint32_t, table->rows.count);
	for (struct tree_walk walk = {0}; tree_walk_next(&walk, tree);) {
		const struct tree_node *node = &tree->nodes.at[walk.node];
		if (walk.leaving)
			entered[node->group]--;
		else
			outermost[walk.node] =
			        entered[node->group]++ ? outermost[node->parent] : walk.node;
	}
	return outermost;
}

static void add_step(struct row_variance *variances, const struct tree_node *nodes,
                     const uint32_t *outermost, uint32_t from, uint32_t to, double amount)
{
	if (nodes[from].group != nodes[to].group) {
		if (from != TREE_ROOT)
			variances[nodes[from].group].self += amount;
		variances[nodes[to].group].self += amount;
	}
	for (from = outermost[from], to = outermost[to]; from != to;) {
		uint32_t *deeper = from > to ? &from : &to;
		variances[nodes[*deeper].group].total += amount;
		*deeper = outermost[nodes[*deeper].parent];
	}
}

/* False if the samples' order is not known. */
static bool add_steps(const struct table *table, const uint32_t *outermost,
                      struct row_variance *variances)
{
	const struct profile *profile = table->groups.profile;
	AUTO(free) uint32_t *latest = NEW_ARRAY(uint32_t, profile->threads.count);
	vec_each (sample, &profile->samples) {
		if (!profile_event_includes(profile, table->groups.view.event, sample->event))
			continue;
		if (sample->time == UNKNOWN || sample->thread == NO_ID)
			return false;
		uint32_t node = table->tree.node_of_stack.at[sample->stack];
		double squares = cost_of_sample(sample).squares;
		/* A thread's first sample may be its only one, and is a random draw. */
		uint32_t before = latest[sample->thread];
		add_step(variances, table->tree.nodes.at, outermost, before, node,
		         before == TREE_ROOT ? squares : squares / 2);
		latest[sample->thread] = node;
	}
	return true;
}

static double kernel_variance(double weight, double most)
{
	return pow(fmin(weight / 2, most), 2);
}

/* The kernel's work for a program depends on the state of the machine: on its free pages, say. */
static void add_kernel_noise(const struct table *table, const uint32_t *outermost, double most,
                             struct row_variance *variances)
{
	const struct call_tree *tree = &table->tree;
	AUTO(free) double *below = NEW_ARRAY(double, tree->nodes.count);
	AUTO(free) struct row_variance *kernel = NEW_ARRAY(struct row_variance, table->rows.count);
	for (size_t id = tree->nodes.count - 1; id != TREE_ROOT; id--) {
		const struct tree_node *node = &tree->nodes.at[id];
		const char *binary = group_binary(&table->groups, node->group);
		double own =
		        binary && starts_with(binary, "[kernel") ? (double)node->self.weight : 0;
		below[id] += own;
		below[node->parent] += below[id];
		kernel[node->group].self += own;
		kernel[node->group].total += outermost[id] == id ? below[id] : 0;
	}
	for (size_t id = 0; id < table->rows.count; id++) {
		variances[id].self += kernel_variance(kernel[id].self, most);
		variances[id].total += kernel_variance(kernel[id].total, most);
	}
}

struct row_variance *table_variances(const struct table *table, double machine_noise)
{
	struct row_variance *variances = NEW_ARRAY(struct row_variance, table->rows.count);
	if (!table_is_sampled(table))
		return variances;
	AUTO(free) uint32_t *outermost = outermost_nodes(table);
	bool ordered = !groups_are_tasks(&table->groups) && add_steps(table, outermost, variances);
	double scale = (double)table->whole.weight * table->whole.weight;
	for (size_t id = 0; id < table->rows.count; id++) {
		double self = scale * cost_share_variance(table->rows.at[id].self, table->whole);
		double total = scale * cost_share_variance(table->rows.at[id].total, table->whole);
		variances[id].self = ordered ? fmin(variances[id].self, self) : self;
		variances[id].total = ordered ? fmin(variances[id].total, total) : total;
	}
	add_kernel_noise(table, outermost, machine_noise * table->whole.weight, variances);
	return variances;
}
