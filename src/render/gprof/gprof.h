/* Any profile, in the listings that GNU gprof prints. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "profile/profile.h"

/** What a symspec can choose functions for. */
enum gprof_topic {
	GPROF_FLAT,
	GPROF_GRAPH,
	GPROF_COUNTS,
	GPROF_SOURCE,
	GPROF_LISTINGS,
	GPROF_TIME = GPROF_LISTINGS, /* whose time the call graph holds */
	GPROF_TOPICS
};

/** A function with what the executable adds to the profile. */
struct gprof_function {
	uint64_t address; /* or UNKNOWN */
	const char *file; /* of the first instruction, or NULL */
	uint32_t line;
	bool local;
};

struct gprof_options {
	bool listings[GPROF_LISTINGS];
	string_vec only[GPROF_TOPICS], without[GPROF_TOPICS]; /* symspecs */
	string_vec deleted_arcs;                              /* each is "FROM/TO" */
	bool brief, by_line, show_unused, hide_local;
	bool follows_output; /* something has been printed, so a page break comes first */
	const char *style;   /* of demangling, as libiberty calls it */
	uint64_t min_count;
	unsigned width;
	unsigned bin_width;                     /* how many bytes of code a sample may stand for */
	const struct gprof_function *functions; /* by their id in the profile */
};

bool gprof_knows_style(const char *style);
/** Whether the profile tells who called any function. */
bool gprof_has_graph(const struct profile *profile);

/** Prints the first event. `notes` is told what the layout has no place for. */
void gprof_print(const struct profile *profile, const struct gprof_options *options,
                 struct interner *notes, FILE *out);
