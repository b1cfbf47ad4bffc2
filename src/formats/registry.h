/* Finds the reader for a file, and the writer for a format's name. */
#pragma once

#include "formats/format.h"

/** Reads a file of any format, gzipped or not. "-" is standard input. */
MUST_USE struct error *format_load(const char *path, const struct read_options *options,
                                   struct profile **ret);
/** The same, for bytes that are already at hand. Errors do not name the file. */
MUST_USE struct error *format_load_bytes(struct bytes file, const struct read_options *given,
                                         struct profile **ret);

/** Ends with NULL. */
extern const struct writer *const format_writers[];
/** Those that can show a diff. */
extern const struct writer write_html, write_svg;
