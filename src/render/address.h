/* Writes what is known of one address, for `where`. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "process/describe.h"

struct address_answer {
	uint64_t address;          /* or UNKNOWN */
	described_vec frames;      /* outermost first */
	struct source_frame stray; /* its line, if it is in no function but has one */
};

void address_add_text(struct buffer *out, const struct address_answer *answer);
/** Adds its function to `binary` in the profile, so that it reads as in a report. */
void address_write_json(FILE *out, const struct address_answer *answer, struct profile *profile,
                        uint32_t binary);
