#include "analysis/cost.h"
#include "base/map.h"
#include "render/gprof/columns.h"
#include "render/gprof/listings.h"

/** A line above or below an entry's own. */
struct relative {
	struct graph_arc arc;
	const struct graph_node *node;
	struct gprof_function place;
	int nearness; /* 2 in a call of itself, 1 within a cycle, otherwise 0 */
};
typedef VEC(struct relative) relative_vec;

typedef VEC(struct graph_node *) node_vec;

struct printer {
	const struct page *page;
	struct digraph members; /* from each cycle as a whole */
	struct digraph sites;   /* from each arc to the profile's arcs that make it up */
	relative_vec relatives;
};

static int by_total(const void *left, const void *right)
{
	const struct graph_node *a = *(void *const *)left, *b = *(void *const *)right;
	const char *first = a->function.sort_key, *second = b->function.sort_key;
	int order = COMPARE(b->self + b->children, a->self + a->children);
	order = order ? order : COMPARE(a->number - 1, b->number - 1); /* cycles come first */
	order = order ? order : COMPARE(first[0] == '_', second[0] == '_');
	order = order ? order : COMPARE(b->calls, a->calls);
	order = order ? order : strcmp(first, second);
	return order ? order : COMPARE(a, b);
}

static int compare_weights(const struct relative *a, const struct relative *b)
{
	int order = COMPARE(b->nearness, a->nearness);
	if (!order && !a->nearness)
		order = COMPARE(a->arc.self + a->arc.children, b->arc.self + b->arc.children);
	return order ? order : COMPARE(a->arc.calls, b->arc.calls);
}

static int break_tie(const struct relative *a, const struct relative *b)
{
	return a->arc.order != b->arc.order ? COMPARE(a->arc.order, b->arc.order)
	                                    : COMPARE(a->node->index, b->node->index);
}

static int lightest_first(const void *left, const void *right)
{
	int order = compare_weights(left, right);
	return order ? order : break_tie(left, right);
}

static int heaviest_first(const void *left, const void *right)
{
	int order = compare_weights(right, left);
	return order ? order : break_tie(left, right);
}

static void print_name(const struct page *page, const struct graph_node *node,
                       struct gprof_function place)
{
	if (node->number) {
		fprintf(page->out, "<cycle %u as a whole>", node->number);
	} else {
		fputs(page_label(page, node->function.name, place), page->out);
		if (node->cycle != NO_ID)
			fprintf(page->out, " <cycle %u>",
			        page->graph->nodes.at[node->cycle].number);
	}
	put_count(page->out, node->printed ? " [" : " (", node->index, 0);
	put_text(page->out, node->printed ? "]\n" : ")\n", 0);
}

static void print_times(const struct page *page, double self, double children)
{
	put_amount(page->out, " ", self / page->unit, 7);
	put_amount(page->out, " ", children / page->unit, 7);
}

static void print_figures(const struct page *page, const struct graph_node *node)
{
	print_times(page, node->self, node->children);
	if (node->calls || node->self_calls)
		put_count(page->out, " ", node->calls, 7);
	else
		put_spaces(page->out, 8);
	if (node->self_calls)
		put_count(page->out, "+", node->self_calls, -7);
	put_spaces(page->out, node->self_calls ? 1 : 9);
}

static void print_own_line(const struct page *page, const struct graph_node *node)
{
	char index[16];
	snprintf(index, sizeof(index), "[%u]", node->index);
	fprintf(page->out, "%-6s %5.1f", index,
	        100 * share_of(node->self + node->children, page->graph->total));
	print_figures(page, node);
	print_name(page, node, node->function.facts);
}

static void print_relatives(struct printer *printer, int (*compare)(const void *, const void *))
{
	const struct page *page = printer->page;
	vec_sort(&printer->relatives, compare);
	vec_each (relative, &printer->relatives) {
		const struct graph_arc *arc = &relative->arc;
		put_spaces(page->out, relative->nearness ? 28 : 12);
		if (!relative->nearness)
			print_times(page, arc->self, arc->children);
		put_count(page->out, " ", arc->calls, 7);
		if (!relative->nearness)
			put_count(page->out, "/", graph_whole_of(page->graph, arc->callee)->calls,
			          -7);
		put_spaces(page->out, relative->nearness ? 13 : 5);
		print_name(page, relative->node, relative->place);
	}
	printer->relatives.count = 0;
}

static struct relative relative_of(const struct graph *graph, uint32_t edge, uint32_t other)
{
	const struct graph_arc *arc = &graph->arcs.at[edge];
	const struct graph_node *node = &graph->nodes.at[other];
	return (struct relative){*arc, node, node->function.facts,
	                         (arc->caller == arc->callee) + graph_arc_is_inner(graph, arc)};
}

/** The line, in the machine-code function, of a location that has a frame. */
static struct gprof_function place_of(const struct profile *profile, uint32_t location)
{
	const struct profile_location *row = &profile->locations.at[location];
	const struct profile_frame *frame = &profile->frames.at[row->frame];
	while (frame->outer != NO_ID)
		frame = &profile->frames.at[frame->outer];
	return (struct gprof_function){row->address, profile_text(profile, frame->file),
	                               frame->line};
}

/** Adds a caller once for each line that it calls from. An estimate is in proportion to calls. */
static void add_calling_lines(struct printer *printer, uint32_t edge, struct relative whole)
{
	AUTO(map_deinit) struct map lines = {0};
	const struct profile *profile = &printer->page->graph->profile;
	digraph_each_out (part, &printer->sites, edge) {
		const struct profile_arc *arc = &profile->arcs.at[part];
		struct gprof_function place =
		        arc->site == NO_ID ? whole.place : place_of(profile, arc->site);
		uint32_t *id = map_slot(&lines, place.line);
		if (*id == NO_ID) {
			*id = printer->relatives.count;
			vec_push(&printer->relatives, {{arc->caller, arc->callee, .order = part},
			                               whole.node,
			                               place,
			                               whole.nearness});
		}
		struct graph_arc *sum = &printer->relatives.at[*id].arc;
		sum->calls = add_capped(sum->calls, arc->value);
		sum->self = whole.arc.self * share_of(sum->calls, whole.arc.calls);
		sum->children = whole.arc.children * share_of(sum->calls, whole.arc.calls);
	}
}

static void print_function(struct printer *printer, uint32_t id)
{
	const struct graph *graph = printer->page->graph;
	digraph_each_out (edge, &graph->in, id) {
		struct relative caller = relative_of(graph, edge, graph->arcs.at[edge].caller);
		if (caller.node->function.hidden)
			continue;
		if (printer->sites.edges.count)
			add_calling_lines(printer, edge, caller);
		else
			vec_push(&printer->relatives, caller);
	}
	if (!printer->relatives.count)
		fprintf(printer->page->out, "%49s<spontaneous>\n", "");
	print_relatives(printer, lightest_first);
	print_own_line(printer->page, &graph->nodes.at[id]);
	digraph_each_out (edge, &graph->out, id) {
		struct relative callee = relative_of(graph, edge, graph->arcs.at[edge].callee);
		if (!callee.node->function.hidden)
			vec_push(&printer->relatives, callee);
	}
	print_relatives(printer, heaviest_first);
}

static void print_cycle(const struct printer *printer, uint32_t id)
{
	const struct page *page = printer->page;
	print_own_line(page, &page->graph->nodes.at[id]);
	digraph_each_out (edge, &printer->members, id) {
		const struct graph_node *member =
		        &page->graph->nodes.at[printer->members.edges.at[edge].to];
		put_spaces(page->out, 12);
		print_figures(page, member);
		put_spaces(page->out, 4);
		print_name(page, member, member->function.facts);
	}
}

static void print_heading(const struct page *page)
{
	fputs(page->options->brief ? "\t\t\tCall graph"
	                           : "\t\t     Call graph (explanation follows)",
	      page->out);
	fprintf(page->out, "\n\n\ngranularity: each sample hit covers %u byte(s)",
	        page->options->bin_width);
	double total = page->graph->total;
	if (total > 0)
		fprintf(page->out, " for %.2f%% of %.2f %s\n\n", 100 * page->sample / total,
		        total / page->unit, page->dimension);
	else
		fputs(" no time propagated\n\n", page->out);
	fputs("index % time    self  children    called     name\n", page->out);
}

static bool has_entry(const struct page *page, const struct graph_node *node)
{
	return node->is_real && !node->function.hidden &&
	       (node->calls || node->self_calls || node->self + node->children > 0 ||
	        page->options->show_unused);
}

/** Gives the nodes that have an entry, in order. The others are numbered after them. */
static void number_entries(const struct page *page, node_vec *entries)
{
	struct graph *graph = page->graph;
	vec_each (node, &graph->nodes)
		if (has_entry(page, node))
			vec_push(entries, node);
	vec_sort(entries, by_total);
	uint32_t index = 0;
	vec_each (entry, entries)
		(*entry)->index = ++index;
	vec_each (node, &graph->nodes)
		if (!node->index && node->is_real)
			node->index = ++index;
}

static void index_sites(const struct graph *graph, struct digraph *sites)
{
	AUTO(map_deinit) struct map ids = {0};
	graph_index_arcs(graph, &ids);
	vec_each (arc, &graph->profile.arcs)
		vec_push(&sites->edges, {map_get(&ids, pair_key(arc->caller, arc->callee)), 0});
	digraph_index(sites, graph->arcs.count);
}

void print_call_graph(const struct page *page)
{
	const struct graph *graph = page->graph;
	AUTO(vec_deinit) node_vec entries = {0};
	number_entries(page, &entries);
	struct printer printer = {page};
	vec_each (entry, &entries)
		if (!(*entry)->number)
			vec_push(&printer.members.edges,
			         {(*entry)->cycle, *entry - graph->nodes.at});
	digraph_index(&printer.members, graph->nodes.count);
	if (page->options->by_line && graph->estimated)
		index_sites(graph, &printer.sites);

	print_heading(page);
	vec_each (entry, &entries) {
		if (!(*entry)->printed)
			continue;
		if ((*entry)->number)
			print_cycle(&printer, *entry - graph->nodes.at);
		else
			print_function(&printer, *entry - graph->nodes.at);
		fputs("-----------------------------------------------\n", page->out);
	}
	digraph_deinit(&printer.members);
	digraph_deinit(&printer.sites);
	vec_deinit(&printer.relatives);
}
