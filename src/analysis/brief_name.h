/* Shorter forms of the long names of C++ and Rust functions. */
#pragma once

#include "base/buffer.h"

/**
 * Replaces `out` with `name`, less what is nested in more than `depth` levels of <> and ().
 * Each part left out becomes `gap`. With a NULL gap its brackets go too, leaving a bare name.
 */
void brief_name(struct buffer *out, const char *name, unsigned depth, const char *gap);
