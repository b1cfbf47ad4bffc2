#include <inttypes.h>

#include "analysis/cost.h"
#include "base/clock.h"
#include "render/gprof/listings.h"

const char *page_label(const struct page *page, const char *name, struct gprof_function place)
{
	if (!page->options->by_line || !place.file || !place.line)
		return name;
	struct arena *names = &page->graph->names;
	return arena_printf(names, "%s (%s:%u @ %" PRIx64 ")", name,
	                    printable_copy(names, path_name(place.file)), place.line,
	                    place.address == UNKNOWN ? 0 : place.address);
}

bool gprof_has_graph(const struct profile *profile)
{
	vec_each (arc, &profile->arcs)
		if (arc->caller != NO_ID)
			return true;
	return profile->run.callers_from == CALLERS_FROM_STACKS && profile->samples.count;
}

static struct page page_for(struct graph *graph, FILE *out)
{
	const struct profile *profile = &graph->profile;
	struct page page = {out, graph->selection->options, graph, "seconds", 1, 0};
	if (!profile->events.count)
		return page;
	const struct profile_event *event = &profile->events.at[0];
	if (equal(profile_text(profile, event->unit), "nanoseconds"))
		page.unit = NS_PER_SECOND;
	else
		page.dimension = printable_copy(&graph->names, profile_text(profile, event->name));
	page.sample = event->exact               ? 1
	              : event->period != UNKNOWN ? event->period
	                                         : share_of(event->total, event->samples);
	return page;
}

static void print_graph_and_index(const struct page *page)
{
	print_call_graph(page);
	if (!page->options->brief)
		explain_call_graph(page);
	fputs("\f\n", page->out);
	print_index(page);
}

static void print_graph_of_chosen_time(const struct page *whole)
{
	const struct gprof_options *options = whole->options;
	if (!options->only[GPROF_TIME].count && !options->without[GPROF_TIME].count) {
		print_graph_and_index(whole);
		return;
	}
	const struct selection *selection = whole->graph->selection;
	if (selection->profile->run.callers_from == CALLERS_FROM_ARCS)
		intern(selection->notes, "-n, -N, -E and -F do not change times that were measured "
		                         "for arcs, as such a profile does not tell whole paths");
	AUTO(graph_deinit) struct graph graph;
	graph_init(&graph, selection, true);
	struct page page = page_for(&graph, whole->out);
	print_graph_and_index(&page);
}

static void add_notes(const struct page *page, struct interner *notes)
{
	const struct gprof_options *options = page->options;
	const struct graph *graph = page->graph;
	if (graph->estimated && graph->total > 0 && options->brief &&
	    (options->listings[GPROF_FLAT] || options->listings[GPROF_GRAPH]))
		intern(notes,
		       "callers' times are estimates, as if all calls of a function cost the "
		       "same; 'truprof record --calls' measures them");
	if (options->only[GPROF_FLAT].count || options->without[GPROF_FLAT].count ||
	    !graph->profile.events.count)
		return;
	double counting = graph->profile.events.at[0].total - graph->total;
	if (counting >= 1)
		intern_printf(notes, "%.3g %s in mcount, the cost of counting calls, are left out",
		              counting / page->unit, page->dimension);
}

void gprof_print(const struct profile *profile, const struct gprof_options *options,
                 struct interner *notes, FILE *out)
{
	static void (*const printers[GPROF_LISTINGS])(const struct page *page) = {
	        [GPROF_FLAT] = print_flat_profile,
	        [GPROF_GRAPH] = print_graph_of_chosen_time,
	        [GPROF_COUNTS] = print_counts,
	        [GPROF_SOURCE] = print_source,
	};
	AUTO(selection_deinit) struct selection selection;
	selection_init(&selection, profile, options, notes);
	AUTO(graph_deinit) struct graph graph;
	graph_init(&graph, &selection, false);
	struct page page = page_for(&graph, out);
	bool follows_output = options->follows_output;
	for (size_t i = 0; i < GPROF_LISTINGS; i++) {
		if (!options->listings[i])
			continue;
		if (follows_output)
			fputs("\f\n", out);
		follows_output = true;
		printers[i](&page);
	}
	add_notes(&page, notes);
}
