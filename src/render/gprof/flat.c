#include "analysis/cost.h"
#include "base/map.h"
#include "render/gprof/columns.h"
#include "render/gprof/listings.h"

/** A function, or one of its lines. */
struct row {
	const struct graph_node *node;
	const char *name; /* of the function, or of one that is inlined into it */
	struct gprof_function place;
	double self;
	uint64_t calls;
};
typedef VEC(struct row) row_vec;

static int by_cost(const void *left, const void *right)
{
	const struct row *a = left, *b = right;
	int order = COMPARE(b->self, a->self);
	order = order ? order : COMPARE(b->calls, a->calls);
	order = order ? order : strcmp(a->node->function.sort_key, b->node->function.sort_key);
	return order ? order : COMPARE(a->place.address, b->place.address);
}

/** Moves time from the functions' rows, which stand for their first lines, to the other lines'. */
static void split_by_line(const struct page *page, row_vec *rows)
{
	const struct profile *profile = &page->graph->profile;
	AUTO(index_deinit) struct index lines = {0};
	vec_each (sample, &profile->samples) {
		uint32_t location = profile->stacks.at[sample->stack].location;
		if (location == NO_ID || profile->locations.at[location].frame == NO_ID ||
		    !profile_event_includes(profile, 0, sample->event))
			continue;
		uint32_t innermost = profile->locations.at[location].frame;
		const struct profile_frame *frame = &profile->frames.at[innermost];
		uint32_t function = profile_machine_function(profile, innermost);
		const char *name = page->graph->nodes.at[frame->function].function.name;
		struct gprof_function place = {profile->locations.at[location].address,
		                               profile_text(profile, frame->file), frame->line};
		if (!place.line ||
		    (frame->outer == NO_ID && place.line == rows->at[function].place.line))
			continue;
		uint32_t hash = hash_pair(function, place.line), found = NO_ID;
		index_each (id, &lines, hash)
			if (rows->at[id].node == rows->at[function].node &&
			    rows->at[id].name == name && rows->at[id].place.line == place.line &&
			    rows->at[id].place.file == place.file)
				found = id;
		if (found == NO_ID) {
			index_add(&lines, hash, found = rows->count);
			vec_push(rows, {rows->at[function].node, name, place});
		}
		rows->at[found].place.address = MIN(rows->at[found].place.address, place.address);
		rows->at[found].self += sample->weight;
		rows->at[function].self = fmax(rows->at[function].self - sample->weight, 0);
	}
}

static void gather_rows(const struct page *page, row_vec *rows)
{
	const struct graph *graph = page->graph;
	vec_each (node, &graph->nodes)
		vec_push(rows, {node, node->function.name, node->function.facts, node->self,
		                node->calls});
	if (page->options->by_line && rows->at)
		split_by_line(page, rows);
	size_t kept = 0;
	vec_each (row, rows) {
		const struct graph_node *node = row->node;
		if (node->is_real && !node->number && !node->function.hidden &&
		    is_selected(graph->selection, &node->function, GPROF_FLAT) &&
		    (row->self > 0 || row->calls || page->options->show_unused))
			rows->at[kept++] = *row;
	}
	rows->count = kept;
	vec_sort(rows, by_cost);
}

static double for_each_call(const struct page *page, const struct graph_node *node, double weight)
{
	return share_of(weight / page->unit, node->calls);
}

/** The prefix with which the dearest call takes from 1 to 1000 units. Sets its factor. */
static char choose_prefix(const struct page *page, double *factor)
{
	static const char prefixes[] = "TGMK munpfa";
	double dearest = 0;
	vec_each (node, &page->graph->nodes)
		if (!node->number)
			dearest = fmax(dearest,
			               for_each_call(page, node, node->self + node->children));
	for (int i = 0;; i++) {
		*factor = pow(1000, i - 4);
		if (dearest <= 0 || dearest * *factor >= 1 || !prefixes[i + 1])
			return prefixes[i];
	}
}

static void print_heading(const struct page *page, char prefix)
{
	fprintf(page->out, "Flat profile:\n\nEach sample counts as %g %s.\n",
	        page->sample / page->unit, page->dimension);
	if (page->graph->total <= 0)
		fputs(" no time accumulated\n\n", page->out);
	fputs("  %   cumulative   self              self     total           \n", page->out);
	fprintf(page->out, " time %9.9s  %8.8s    calls  %c%c/call  %c%c/call  name    \n",
	        page->dimension, page->dimension, prefix, page->dimension[0], prefix,
	        page->dimension[0]);
}

void print_flat_profile(const struct page *page)
{
	AUTO(vec_deinit) row_vec rows = {0};
	gather_rows(page, &rows);
	double factor, cumulative = 0;
	print_heading(page, choose_prefix(page, &factor));
	vec_each (row, &rows) {
		const struct graph_node *node = row->node;
		cumulative += row->self;
		put_amount(page->out, "", 100 * share_of(row->self, page->graph->total), 6);
		put_amount(page->out, " ", cumulative / page->unit, 9);
		put_amount(page->out, " ", row->self / page->unit, 8);
		if (row->calls) {
			double total = node->self + node->children;
			put_count(page->out, " ", row->calls, 8);
			put_amount(page->out, " ", for_each_call(page, node, factor * node->self),
			           8);
			put_amount(page->out, " ", for_each_call(page, node, factor * total), 8);
		} else {
			put_spaces(page->out, 27);
		}
		fprintf(page->out, "  %s\n", page_label(page, row->name, row->place));
	}
	if (!page->options->brief)
		explain_flat_profile(page);
}
