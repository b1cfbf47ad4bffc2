/*
 * A walk of frame pointers skips the caller of a function that has not set up a frame. The next
 * return address tells which function that was: the one that the call before it went to.
 */
#pragma once

#include "binary/frames.h"
#include "process/converter.h"

/** What is known of the code of one object. */
struct chained_code {
	struct frame_table *frames; /* or NULL */
	/* By address, places in `entries`. */
	struct map leaves, calls;
};

/** Zero-initialise it. */
struct skipped_callers {
	struct map object_ids;
	VEC(struct chained_code) objects;
	u64_vec entries; /* of functions, or UNKNOWN */
};

void skipped_callers_deinit(struct skipped_callers *callers);

/**
 * Whether a caller is missing between the instruction `leaf` and the return address `next`. If so,
 * *ret is the runtime address of its entry, or UNKNOWN where the call does not tell.
 */
bool skipped_caller(struct skipped_callers *callers, const struct address_space *space,
                    uint64_t leaf, uint64_t next, uint64_t *ret);
