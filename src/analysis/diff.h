/* What changed between two profiles, and whether that is more than noise. */
#pragma once

#include "analysis/table.h"

enum side { OLD, NEW, SIDES };

/** How much the speed of a machine is taken to vary from run to run: a standard deviation. */
#define DIFF_USUAL_NOISE 0.04

struct change {
	/** In the event's unit, or as shares; a mean over runs. Both are NAN if one is not known.
	 */
	double value[SIDES];
	double noise; /* how large a change in this direction chance could explain */
	bool real;    /* it is larger */
};

static inline double change_size(const struct change *change)
{
	return change->value[NEW] - change->value[OLD];
}

/** One function of the source, with its clones and inlined copies. */
struct diff_row {
	const char *name, *binary; /* as in NEW if it is there; the binary may be NULL */
	struct change self, total;
	uint64_t calls[SIDES]; /* a mean over runs, or UNKNOWN */
	bool present[SIDES];
};

static inline bool diff_calls_differ(const struct diff_row *row)
{
	return row->calls[OLD] != row->calls[NEW] && row->calls[OLD] != UNKNOWN &&
	       row->calls[NEW] != UNKNOWN;
}

/** One recording of one side. */
struct diff_run {
	enum side side;
	struct table table;  /* the groups of one row are one group in its tree */
	id_vec row_of_group; /* every group has one, [cut] too */
};

struct diff {
	VEC(struct diff_run) runs;
	size_t run_count[SIDES];
	/** The sides measure different things, so that values are shares from 0 to 1. */
	bool by_shares;
	struct change whole;
	VEC(struct diff_row) rows;
	id_vec order; /* the rows that have a cost or calls: real changes first, then by size */
	struct interner names;
};

/** Zero the diff first, and give each side a run. `profile` must outlive the diff. */
void diff_add_run(struct diff *diff, enum side side, const struct profile *profile,
                  struct view view);
/** Fills in the rest. All runs of one side must show the same event. */
void diff_compare(struct diff *diff, double machine_noise);
void diff_deinit(struct diff *diff);
DEFINE_DEINIT(diff_deinit, struct diff)

/** The table of the first run of a side. */
const struct table *diff_table(const struct diff *diff, enum side side);
/** Whether a change is real, and a growth of more than `share` of OLD's whole. */
bool diff_exceeds(const struct diff *diff, const struct change *change, double share);
