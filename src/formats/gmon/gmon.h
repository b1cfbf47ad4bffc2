/* The contents of gmon.out files, before any address has a name. Zero-initialise it. */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "base/map.h"
#include "formats/gmon/layout.h"

/** A file does not state these; its executable does. A `pointer_size` of 0 is not known. */
struct gmon_target {
	uint8_t pointer_size;
	bool big_endian;
};

/** Equal bins over the addresses from `low` up to `high`. */
struct gmon_histogram {
	uint64_t low, high;
	u64_vec bins;
};

/** `from` is where the call returns to, and `to` lies in the function that it called. */
struct gmon_arc {
	uint64_t from, to, count;
};

/** How many records of each kind one file has. */
struct gmon_summary {
	uint32_t version; /* 0 for the BSD layouts */
	size_t histograms, arcs, block_counts;
	bool is_cut; /* the file ends inside a record */
};

struct gmon {
	struct gmon_target target;
	uint32_t
	        rate; /* samples for each `dimension`. With 0 they, and the arcs, are of an event */
	char dimension[GMON_DIMENSION_SIZE + 1]; /* empty until there is a histogram */
	VEC(struct gmon_histogram) histograms;
	VEC(struct gmon_arc) arcs;
	size_t full_bins; /* that held their highest value, and so may have lost samples */
	size_t block_counts;
	size_t cut_at; /* the size of a file that ends inside a record, or 0 */
	struct index histogram_index, arc_index;
};

void gmon_deinit(struct gmon *gmon);
DEFINE_DEINIT(gmon_deinit, struct gmon)

/** The histogram of that shape, which starts empty. Valid until the next call. */
struct gmon_histogram *gmon_histogram(struct gmon *gmon, uint64_t low, uint64_t high, size_t bins);
void gmon_add_arc(struct gmon *gmon, struct gmon_arc arc);

bool gmon_recognises(struct bytes file);
/** Adds a file to the sum. It must suit `gmon->target`, which it sets if that is not known. */
MUST_USE struct error *gmon_parse(struct bytes file, struct gmon *gmon, struct gmon_summary *ret);
/** Writes the GNU layout. Counts that are too large for one record go into several. */
MUST_USE struct error *gmon_write(const struct gmon *gmon, FILE *out);
