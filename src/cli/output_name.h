/* Names for the profiles of many processes that are recorded at once. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/**
 * Appends `pattern` with %p, %h and %r replaced by the process id, host name and MPI rank, and %%
 * by %. NULL is the default name, which holds the rank in a job of several.
 */
MUST_USE struct error *output_name(const char *pattern, struct buffer *out);
