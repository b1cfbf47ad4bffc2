/* An output file that takes its name only when told, so that a failure destroys nothing. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

#include "base/error.h"

struct output {
	FILE *stream;
	char *path;
	bool is_pending; /* false once published, and for what is written in place */
	char *temporary; /* its name until then, if it has one */
};

/** "-" is standard output. A device or a pipe is written in place. The umask applies to `mode`. */
MUST_USE struct error *output_init(struct output *output, const char *path, mode_t mode);
/** Fails if publishing with `keep_old` is sure to, before work is done that cannot be repeated. */
MUST_USE struct error *output_check_names(const struct output *output);
/** Gives the file its name; writing may go on. With `keep_old`, an earlier one becomes PATH.old. */
MUST_USE struct error *output_publish(struct output *output, bool keep_old);
/** Reports any failure to write so far. */
MUST_USE struct error *output_flush(struct output *output);
/** Flushes, and publishes unless an input was spoilt: see file_take_trouble. */
MUST_USE struct error *output_finish(struct output *output);
/** Removes the file if it was never published. Accepts a zeroed output. */
void output_deinit(struct output *output);
DEFINE_DEINIT(output_deinit, struct output)
