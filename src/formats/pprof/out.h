/* A pprof file in the making, and its tables. A row's id is its id in the profile plus one. */
#pragma once

#include <stdio.h>

#include "base/map.h"
#include "formats/pprof/protobuf.h"
#include "profile/profile.h"

struct pprof_out {
	const struct profile *profile;
	bool no_inline;
	FILE *stream;
	struct buffer file;          /* what is not written yet */
	struct buffer message, part; /* for a field of the file, and for a field of that */
	struct interner strings;
	struct map functions;      /* their ids, by function and file */
	struct map call_locations; /* the functions that have one */
};

void pprof_out_init(struct pprof_out *out, const struct profile *profile, bool no_inline,
                    FILE *stream);
/** Moves `message` to the file, as one of its fields. */
void pprof_out_add(struct pprof_out *out, unsigned field);
/** Adds the tables, and writes the rest. */
void pprof_out_finish(struct pprof_out *out);
void pprof_out_deinit(struct pprof_out *out);
DEFINE_DEINIT(pprof_out_deinit, struct pprof_out)

/* Each of these gives an id in the file. */

uint64_t pprof_out_string(struct pprof_out *out, const char *text);
/** For one of the profile's strings. */
uint64_t pprof_out_text(struct pprof_out *out, uint32_t id);
/** NO_ID stands for the root of a cut stack. */
uint64_t pprof_out_location(const struct pprof_out *out, uint32_t location);
/** A location that stands for a function as a whole. No message may be under way. */
uint64_t pprof_out_entry(struct pprof_out *out, uint32_t function);

/** pprof has 0 for what is not known. */
static inline uint64_t or_zero(uint64_t value)
{
	return value == UNKNOWN ? 0 : value;
}
