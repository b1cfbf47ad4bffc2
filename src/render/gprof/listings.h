/* The listings, and what they share. */
#pragma once

#include "render/gprof/graph.h"

struct page {
	FILE *out;
	const struct gprof_options *options;
	struct graph *graph;
	const char *dimension; /* what times are printed in */
	double unit;           /* the weight of one of that */
	double sample;         /* the weight of one sample */
};

void print_flat_profile(const struct page *page);
/** Numbers the entries, as the index needs. */
void print_call_graph(const struct page *page);
void print_index(const struct page *page);
void print_counts(const struct page *page);
void print_source(const struct page *page);

void explain_flat_profile(const struct page *page);
void explain_call_graph(const struct page *page);

/** "NAME (FILE:LINE @ ADDRESS)" if lines are asked for and known; otherwise the name. */
const char *page_label(const struct page *page, const char *name, struct gprof_function place);

static inline const char *page_name(const struct page *page, const struct graph_node *node)
{
	return page_label(page, node->function.name, node->function.facts);
}
