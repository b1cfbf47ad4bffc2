/* The figures that the listings print. Times are weights of the first event. */
#pragma once

#include "analysis/digraph.h"
#include "base/map.h"
#include "render/gprof/selection.h"

/** A function, code in no function, or a cycle as a whole. */
struct graph_node {
	struct selected function;
	double self, children;
	uint64_t calls;      /* from others; in a cycle as a whole, from outside it */
	uint64_t self_calls; /* in a cycle as a whole, between its members */
	uint32_t cycle;      /* the node of the whole cycle that it is in or is, or NO_ID */
	uint32_t number;     /* of a cycle as a whole, from 1; otherwise 0 */
	uint32_t index;      /* of its entry in the call graph, from 1 */
	bool is_real;        /* it is machine code or a cycle, not an inlined function */
	bool counted, sampled;
	bool printed; /* the symspecs allow its entry in the call graph */
};

struct graph_arc {
	uint32_t caller, callee; /* the caller may be NO_ID */
	uint64_t calls;
	double self, children; /* the callee's, on behalf of this caller */
	uint32_t order;        /* in the profile, which settles ties */
};

struct graph {
	const struct selection *selection;
	struct profile profile;       /* borrows all but its samples */
	VEC(struct graph_node) nodes; /* starts with the profile's functions */
	VEC(struct graph_arc) arcs;
	struct digraph out, in; /* both have the arcs' ids */
	double total;
	bool estimated;
	struct arena names;
};

/** With `choose_time`, it holds only the time that GPROF_TIME selects. */
void graph_init(struct graph *graph, const struct selection *selection, bool choose_time);
void graph_deinit(struct graph *graph);
DEFINE_DEINIT(graph_deinit, struct graph)

/** Deleting arcs takes copies of the profile's stacks and arcs, which are otherwise borrowed. */
static inline bool graph_owns_calls(const struct graph *graph)
{
	return graph->selection->options->deleted_arcs.count;
}

/** Maps the pair_key of each caller and callee to their arc. */
void graph_index_arcs(const struct graph *graph, struct map *ids);

/** Whether the arc is a function's call of itself, or stays within a cycle. */
static inline bool graph_arc_is_inner(const struct graph *graph, const struct graph_arc *arc)
{
	uint32_t cycle = graph->nodes.at[arc->callee].cycle;
	return arc->caller == arc->callee || (arc->caller != NO_ID && cycle != NO_ID &&
	                                      cycle == graph->nodes.at[arc->caller].cycle);
}

/** The node among whose callers a function's time is shared: its cycle, or itself. */
static inline struct graph_node *graph_whole_of(const struct graph *graph, uint32_t node)
{
	uint32_t cycle = graph->nodes.at[node].cycle;
	return &graph->nodes.at[cycle == NO_ID ? node : cycle];
}
