#include "render/gprof/listings.h"

enum { COLUMNS = 3, NUMBER_WIDTH = 5 };

static int by_name(const void *left, const void *right)
{
	const struct graph_node *a = *(void *const *)left, *b = *(void *const *)right;
	int order = COMPARE(a->number, b->number);
	order = order ? order : strcmp(a->function.sort_key, b->function.sort_key);
	return order ? order : COMPARE(a->index, b->index);
}

/** `used` is how much of the line is taken, apart from the two spaces around each number. */
static void print_cell(const struct page *page, const struct graph_node *node, int start, int *used)
{
	char number[16];
	*used += snprintf(number, sizeof(number), node->printed ? "[%u]" : "(%u)", node->index);
	int padding = MAX(start + NUMBER_WIDTH - *used, 0);
	fprintf(page->out, "%*s %s ", padding, "", number);
	*used += padding + fprintf(page->out, "%s", page_name(page, node));
	const struct gprof_function *facts = &node->function.facts;
	if (facts->local && facts->file && !page->options->by_line)
		*used += fprintf(page->out, " (%s)",
		                 printable_copy(&page->graph->names, path_name(facts->file)));
}

void print_index(const struct page *page)
{
	AUTO(vec_deinit) VEC(const struct graph_node *) nodes = {0};
	vec_each (node, &page->graph->nodes)
		if (node->index && !node->function.hidden &&
		    (node->calls || node->sampled || node->number || page->options->show_unused))
			vec_push(&nodes, node);
	vec_sort(&nodes, by_name);

	fputs("Index by function name\n\n", page->out);
	size_t rows = (nodes.count + COLUMNS - 1) / COLUMNS;
	int width = (page->options->width - 1) / COLUMNS;
	for (size_t row = 0; row < rows; row++) {
		int used = 0;
		for (size_t i = row; i < nodes.count; i += rows)
			print_cell(page, nodes.at[i], i / rows * width, &used);
		putc('\n', page->out);
	}
}
