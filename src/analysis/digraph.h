/* A directed graph over small ids, and its cycles. */
#pragma once

#include "base/vec.h"

struct edge {
	uint32_t from, to;
};

/** Zero-initialise it, push the edges, then call digraph_index. */
struct digraph {
	VEC(struct edge) edges;
	uint32_t vertex_count;
	id_vec first_out; /* by vertex: an edge, or NO_ID */
	id_vec next_out;  /* by edge, in the order of pushing */
};

/** Edges from NO_ID keep their ids and leave no vertex. */
void digraph_index(struct digraph *graph, uint32_t vertex_count);
void digraph_deinit(struct digraph *graph);
DEFINE_DEINIT(digraph_deinit, struct digraph)

#define digraph_each_out(edge, graph, vertex)                              \
	for (uint32_t edge = (graph)->first_out.at[vertex]; edge != NO_ID; \
	     edge = (graph)->next_out.at[edge])

/** The strongly connected components. No edge leads to a component with a higher number. */
struct components {
	id_vec of_vertex;
	id_vec members; /* all vertices, by rising component */
};

void components_init(struct components *components, const struct digraph *graph);
void components_deinit(struct components *components);
DEFINE_DEINIT(components_deinit, struct components)
