/* Finds the reader for a file, and the writer for a format's name. */
#pragma once

#include "base/file.h"
#include "formats/format.h"

/** Reads a file of any format, gzipped or not. "-" is standard input. */
MUST_USE struct error *format_load(const char *path, const struct read_options *options,
                                   struct profile **ret);
/** The same, for a file that has been read already. */
MUST_USE struct error *format_load_contents(const char *path, const struct file_contents *file,
                                            const struct read_options *options,
                                            struct profile **ret);
/** The same, for bytes that come from no file. Errors do not name the file. */
MUST_USE struct error *format_load_bytes(struct bytes file, const struct read_options *given,
                                         struct profile **ret);

/** Ends with NULL. */
extern const struct writer *const format_writers[];
/** Those that can show a diff. */
extern const struct writer write_html, write_svg;
