/* Havlak's way: from the last head in depth-first order to the first, each loop absorbs its body.
 */
#include "analysis/listing/loops.h"

#include "analysis/listing/visits.h"
#include "base/sorted.h"

struct edge {
	uint64_t from, to;
};

/* An instruction. One more node stands for the choice that an indirect jump makes. */
struct node {
	uint32_t first, end;  /* in depth-first order, from 1: itself, and the first not below it */
	uint32_t absorbed_by; /* itself, until it joins a loop */
	uint32_t head;        /* of the innermost loop around it, or NO_ID */
	uint32_t loop;        /* the one that it is the head of, or NO_ID */
	bool is_head, is_entered;
};

struct step {
	uint32_t node, edges_left;
};

struct graph {
	VEC(struct node) nodes;
	VEC(struct edge) edges;
	id_vec order; /* nodes, depth first */
};

static void add_edge(struct graph *graph, uint32_t from, uint32_t to)
{
	vec_push(&graph->edges, {from, to});
	graph->nodes.at[to].is_entered = true;
}

static void add_edges(struct graph *graph, const struct listing *listing,
                      const struct instruction *decoded)
{
	const struct listing_instruction *at = listing->instructions.at;
	uint32_t choice = listing->instructions.count;
	for (uint32_t i = 0; i < choice; i++) {
		if (at[i].is_data || (decoded[i].padding && !graph->nodes.at[i].is_entered))
			continue;
		if (instruction_falls_through(&decoded[i]) && i + 1 < choice &&
		    at[i + 1].address == at[i].address + at[i].size)
			add_edge(graph, i, i + 1);
		if (at[i].target != NO_ID)
			add_edge(graph, i, at[i].target);
		else if (decoded[i].control == CONTROL_JUMP && decoded[i].indirect &&
		         !at[i].target_name)
			add_edge(graph, i, choice);
	}
	/* The cases of a switch are what nothing else leads to, but a table marks a return point.
	 */
	for (uint32_t i = 1; i < choice; i++)
		if (!graph->nodes.at[i].is_entered && !decoded[i].padding && !at[i].is_data &&
		    !at[i - 1].is_data)
			add_edge(graph, choice, i);
}

/* Needs the edges in order of `from`. */
static void search_from(struct graph *graph, uint32_t root)
{
	AUTO(vec_deinit) VEC(struct step) path = {0};
	for (uint32_t next = root; next != NO_ID || path.count;) {
		if (next != NO_ID && !graph->nodes.at[next].first) {
			vec_push(&graph->order, next);
			graph->nodes.at[next].first = graph->order.count;
			vec_push(&path, {next, vec_count_up_to(&graph->edges, from, next)});
		}
		next = NO_ID;
		if (!path.count)
			break;
		__auto_type top = vec_last(&path);
		if (top->edges_left && graph->edges.at[top->edges_left - 1].from == top->node) {
			next = graph->edges.at[--top->edges_left].to;
		} else {
			graph->nodes.at[top->node].end = graph->order.count + 1;
			path.count--;
		}
	}
}

static uint32_t representative(struct node *nodes, uint32_t id)
{
	while (nodes[id].absorbed_by != id)
		id = nodes[id].absorbed_by = nodes[nodes[id].absorbed_by].absorbed_by;
	return id;
}

/* Needs the edges in order of `to`. */
static void absorb_body(struct graph *graph, uint32_t head, id_vec *work)
{
	struct node *nodes = graph->nodes.at;
	const struct edge *edges = graph->edges.at;
	vec_push(work, head);
	while (work->count) {
		uint32_t to = work->at[--work->count];
		for (size_t i = vec_count_up_to(&graph->edges, to, to);
		     i-- > 0 && edges[i].to == to;) {
			uint32_t from = representative(nodes, edges[i].from);
			if (nodes[from].first < nodes[head].first ||
			    nodes[from].first >= nodes[head].end)
				continue;
			nodes[head].is_head = true;
			if (from != head) {
				nodes[from].absorbed_by = nodes[from].head = head;
				vec_push(work, from);
			}
		}
	}
}

static void list_loops(struct graph *graph, struct listing *listing)
{
	vec_each (id, &graph->order) {
		struct node *node = &graph->nodes.at[*id];
		node->loop = node->head == NO_ID ? NO_ID : graph->nodes.at[node->head].loop;
		if (node->is_head) {
			uint32_t depth =
			        node->loop == NO_ID ? 1 : listing->loops.at[node->loop].depth + 1;
			/* Only its first jump, which precedes it in the order, reaches the choice.
			 */
			uint32_t head = *id < listing->instructions.count ? *id : id[-1];
			vec_push(&listing->loops, {head, node->loop, depth, NO_COST});
			node->loop = listing->loops.count - 1;
		}
		if (*id < listing->instructions.count)
			listing->instructions.at[*id].loop = node->loop;
	}
}

void loops_find(struct listing *listing, const struct instruction *decoded)
{
	struct graph graph = {0};
	for (uint32_t i = 0; i <= listing->instructions.count; i++)
		vec_push(&graph.nodes, {.absorbed_by = i, .head = NO_ID});
	vec_reserve(&graph.edges, graph.nodes.count);
	add_edges(&graph, listing, decoded);
	vec_sort_by(&graph.edges, from);
	for (uint32_t i = 0; i < listing->instructions.count; i++)
		if (!graph.nodes.at[i].first)
			search_from(&graph, i);
	vec_sort_by(&graph.edges, to);
	AUTO(vec_deinit) id_vec work = {0};
	for (size_t i = graph.order.count; i-- > 0;)
		absorb_body(&graph, graph.order.at[i], &work);
	list_loops(&graph, listing);
	vec_deinit(&graph.nodes);
	vec_deinit(&graph.edges);
	vec_deinit(&graph.order);
}

uint32_t loops_hottest(const struct listing *listing)
{
	AUTO(free) uint64_t *own = NEW_ARRAY(uint64_t, listing->loops.count);
	uint32_t hottest = NO_ID;
	vec_each (instruction, &listing->instructions) {
		uint32_t loop = instruction->loop;
		if (loop == NO_ID || !instruction->cost.total)
			continue;
		own[loop] = add_capped(own[loop], instruction->cost.total);
		if (hottest == NO_ID || own[loop] > own[hottest])
			hottest = loop;
	}
	return hottest;
}
