/*
 * The counts of all tables, free of runtime addresses. Functions go by their numbers in `subjects`.
 *
 * An entry probe knows only the return address, which after a tail call names the wrong caller. So
 * the jump is counted under that return address too, and claims its calls when all is added up.
 */
#pragma once

#include "capture/calls/image.h"

struct tally_row {
	uint64_t count;
	uint64_t return_address; /* in `subject`; 0 for a jump that bypassed the entry probe */
	uint32_t subject;        /* NO_ID if the return address is in none */
	uint32_t jump;           /* its probe's tag; 0 for what the entry probe counted */
	uint32_t callee;
};

/** Zero-initialise it. */
struct tally {
	VEC(struct tally_row) rows;
	struct index index;
};

/** Adds what the image's tables have gained since the last time. False if one has overflowed. */
bool tally_image(struct tally *tally, const struct subjects *subjects, const struct image *image);
/** Moves each claim's calls out of the entry probe's row. Do this once, at the end. */
void tally_settle(struct tally *tally);
void tally_deinit(struct tally *tally);

static inline const struct probe *probe_of_tag(const struct subject *subject, uint32_t tag)
{
	return &subject->plan.probes.at[tag - subject->first_tag];
}
