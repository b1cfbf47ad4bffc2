#include "analysis/digraph.h"

void digraph_index(struct digraph *graph, uint32_t vertex_count)
{
	graph->vertex_count = vertex_count;
	vec_grow(&graph->first_out, vertex_count, 0xff);
	vec_grow(&graph->next_out, graph->edges.count, 0xff);
	for (size_t edge = graph->edges.count; edge-- > 0;) {
		uint32_t from = graph->edges.at[edge].from;
		if (from == NO_ID)
			continue;
		graph->next_out.at[edge] = graph->first_out.at[from];
		graph->first_out.at[from] = edge;
	}
}

void digraph_deinit(struct digraph *graph)
{
	vec_deinit(&graph->edges);
	vec_deinit(&graph->first_out);
	vec_deinit(&graph->next_out);
}

/* Tarjan's algorithm, with its recursion kept in `path`. */
struct visit {
	uint32_t vertex, next_edge, number;
};

struct search {
	const struct digraph *graph;
	struct components *components;
	uint32_t *low; /* by vertex; 0 until it is reached */
	uint32_t reached, finished;
	VEC(struct visit) path;
	id_vec open;
};

static void enter(struct search *search, uint32_t vertex)
{
	search->low[vertex] = ++search->reached;
	vec_push(&search->path, {vertex, search->graph->first_out.at[vertex], search->reached});
	vec_push(&search->open, vertex);
}

static void close_component(struct search *search, uint32_t head)
{
	for (uint32_t member = NO_ID; member != head;) {
		member = search->open.at[--search->open.count];
		search->components->of_vertex.at[member] = search->finished;
		vec_push(&search->components->members, member);
	}
	search->finished++;
}

static void step(struct search *search)
{
	struct visit *visit = vec_last(&search->path);
	uint32_t *low = search->low;
	if (visit->next_edge == NO_ID) {
		if (low[visit->vertex] == visit->number)
			close_component(search, visit->vertex);
		search->path.count--;
		return;
	}
	uint32_t to = search->graph->edges.at[visit->next_edge].to;
	if (!low[to]) {
		enter(search, to);
		return;
	}
	if (search->components->of_vertex.at[to] == NO_ID)
		low[visit->vertex] = MIN(low[visit->vertex], low[to]);
	visit->next_edge = search->graph->next_out.at[visit->next_edge];
}

void components_init(struct components *components, const struct digraph *graph)
{
	*components = (struct components){0};
	vec_grow(&components->of_vertex, graph->vertex_count, 0xff);
	AUTO(free) uint32_t *low = NEW_ARRAY(uint32_t, graph->vertex_count);
	struct search search = {.graph = graph, .components = components, .low = low};
	for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
		if (!low[vertex])
			enter(&search, vertex);
		while (search.path.count > 0)
			step(&search);
	}
	vec_deinit(&search.path);
	vec_deinit(&search.open);
}

void components_deinit(struct components *components)
{
	vec_deinit(&components->of_vertex);
	vec_deinit(&components->members);
}
