/* Call counts by their place in the source: as a list, and in the margin of the source itself. */
#include <inttypes.h>

#include "analysis/cost.h"
#include "base/file.h"
#include "base/text.h"
#include "render/gprof/listings.h"

enum { TOP_LINES = 10 };

typedef VEC(const struct graph_node *) node_vec;

struct line_count {
	uint32_t line;
	uint64_t calls;
};
typedef VEC(struct line_count) line_vec;

static const char *file_of(const struct graph_node *node)
{
	return node->function.facts.file ? node->function.facts.file : "<unknown>";
}

static int by_place(const void *left, const void *right)
{
	const struct graph_node *a = *(void *const *)left, *b = *(void *const *)right;
	int order = strcmp(file_of(a), file_of(b));
	order = order ? order : COMPARE(a->function.facts.line, b->function.facts.line);
	order = order ? order : COMPARE(a->function.facts.address, b->function.facts.address);
	return order ? order : COMPARE(a, b);
}

static void gather_functions(const struct page *page, enum gprof_topic topic, node_vec *nodes)
{
	const struct graph *graph = page->graph;
	for (size_t id = 0; id < graph->profile.functions.count; id++) {
		const struct graph_node *node = &graph->nodes.at[id];
		if (node->is_real && !node->function.hidden &&
		    is_selected(graph->selection, &node->function, topic))
			vec_push(nodes, node);
	}
	vec_sort(nodes, by_place);
}

void print_counts(const struct page *page)
{
	AUTO(vec_deinit) node_vec nodes = {0};
	gather_functions(page, GPROF_COUNTS, &nodes);
	vec_each (each, &nodes) {
		const struct graph_node *node = *each;
		const struct gprof_function *facts = &node->function.facts;
		if (node->calls < page->options->min_count ||
		    (!node->calls && !page->options->show_unused))
			continue;
		text_put_printable(page->out, file_of(node));
		fprintf(page->out, ":%u: (%s:0x%" PRIx64 ") %" PRIu64 " executions\n", facts->line,
		        node->function.name, facts->address == UNKNOWN ? 0 : facts->address,
		        node->calls);
	}
}

/** Tabs are kept, and any other control character is spelled out. */
static void print_source_line(FILE *out, struct bytes line)
{
	while (line.size && (line.at[line.size - 1] == '\n' || line.at[line.size - 1] == '\r'))
		line.size--;
	AUTO(vec_deinit) struct buffer text = {0};
	buffer_add(&text, line.at, line.size);
	for (char *rest = buffer_string(&text); rest;) {
		text_put_printable(out, strsep(&rest, "\t"));
		putc(rest ? '\t' : '\n', out);
	}
}

static void print_margins(const struct page *page, struct bytes source, const line_vec *counts)
{
	size_t next = 0;
	for (size_t at = 0, line = 1; at < source.size; line++) {
		const uint8_t *end = memchr(source.at + at, '\n', source.size - at);
		size_t size = end ? (size_t)(end - source.at) + 1 - at : source.size - at;
		const struct line_count *count =
		        next < counts->count && counts->at[next].line == line ? &counts->at[next++]
		                                                              : NULL;
		if (!count)
			fprintf(page->out, "%16s", "");
		else if (count->calls < MAX(page->options->min_count, 1))
			fprintf(page->out, "%12s -> ", "#####");
		else
			fprintf(page->out, "%12" PRIu64 " -> ", count->calls);
		print_source_line(page->out, (struct bytes){source.at + at, size});
		at += size;
	}
}

static int by_calls(const void *left, const void *right)
{
	const struct line_count *a = left, *b = right;
	return a->calls != b->calls ? COMPARE(b->calls, a->calls) : COMPARE(a->line, b->line);
}

static void print_summary(FILE *out, line_vec *counts)
{
	vec_sort(counts, by_calls);
	fprintf(out, "\n\nTop %d Lines:\n\n     Line      Count\n\n", TOP_LINES);
	size_t executed = 0;
	uint64_t total = 0;
	vec_each (count, counts) {
		if (count->calls && executed++ < TOP_LINES)
			fprintf(out, "%9u %10" PRIu64 "\n", count->line, count->calls);
		total = add_capped(total, count->calls);
	}
	fprintf(out,
	        "\nExecution Summary:\n\n%9zu   Executable lines in this file\n"
	        "%9zu   Lines executed\n%9.2f   Percent of the file executed\n\n"
	        "%9" PRIu64 "   Total number of line executions\n"
	        "%9.2f   Average executions per line\n",
	        counts->count, executed, 100 * share_of(executed, counts->count), total,
	        share_of(total, counts->count));
}

static struct error *print_file(const struct page *page, const char *path, line_vec *counts,
                                bool *follows_file)
{
	AUTO(close) int fd = -1;
	TRY(file_open_regular(path, &fd));
	AUTO(file_contents_deinit) struct file_contents source = {0};
	TRY(file_contents_from_fd(fd, path, &source));
	fprintf(page->out, "%s*** File %s:\n", *follows_file ? "\f\n" : "",
	        printable_copy(&page->graph->names, path));
	*follows_file = true;
	print_margins(page, source.bytes, counts);
	print_summary(page->out, counts);
	return NULL;
}

/* A function such as main runs without a recorded call, so it must not be marked as unused. */
static bool ran_uncounted(const struct graph *graph, const struct graph_node *node)
{
	bool ran = node->self + node->children > 0;
	digraph_each_out (edge, &graph->out, node - graph->nodes.at)
		ran |= graph->arcs.at[edge].calls > 0;
	return ran && !node->calls;
}

void print_source(const struct page *page)
{
	AUTO(vec_deinit) node_vec nodes = {0};
	gather_functions(page, GPROF_SOURCE, &nodes);
	AUTO(vec_deinit) line_vec counts = {0};
	bool follows_file = false, has_calls = false;
	struct interner *notes = page->graph->selection->notes;
	for (size_t i = 0; i < nodes.count; i++) {
		const struct graph_node *node = nodes.at[i];
		uint32_t line = node->function.facts.line;
		if (line && !ran_uncounted(page->graph, node)) {
			if (!counts.count || vec_last(&counts)->line != line)
				vec_push(&counts, {line, 0});
			vec_last(&counts)->calls =
			        add_capped(vec_last(&counts)->calls, node->calls);
			has_calls |= node->calls > 0;
		}
		if (i + 1 < nodes.count && equal(file_of(node), file_of(nodes.at[i + 1])))
			continue;
		AUTO(error_destroy)
		struct error *error =
		        has_calls ? print_file(page, file_of(node), &counts, &follows_file) : NULL;
		if (error)
			intern(notes, error->message);
		counts.count = has_calls = 0;
	}
	if (!follows_file)
		intern(notes,
		       "there is no source to annotate: that needs call counts, a build with "
		       "-g, and its source files");
}
