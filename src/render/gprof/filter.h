/* What symspecs take out of a profile and its graph. */
#pragma once

#include "render/gprof/graph.h"

/** Gives the graph's profile its own samples, stacks and arcs. */
void filter_profile(struct graph *graph, bool choose_time);
/** Scales estimated times down to the share of calls that come through the chosen functions. */
void filter_estimates(struct graph *graph);
/** Sets `printed`: a function is, if a path of printed ones leads to it. */
void filter_entries(struct graph *graph);
