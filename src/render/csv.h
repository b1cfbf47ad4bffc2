/* Writes CSV as in RFC 4180, with lines that end in a newline. What is not known is left empty. */
#pragma once

#include <stdio.h>

#include "base/base.h"

/** Initialise as {.out = stream}. */
struct csv {
	FILE *out;
	bool needs_comma;
};

/** Text that a spreadsheet would take for a formula gets an apostrophe before it. */
void csv_string(struct csv *csv, const char *value);
void csv_uint(struct csv *csv, uint64_t value);
void csv_address(struct csv *csv, uint64_t value);
void csv_double(struct csv *csv, double value);
/** Several fields at once, for headings that are known to be plain. */
void csv_plain(struct csv *csv, const char *fields);
void csv_end_line(struct csv *csv);
