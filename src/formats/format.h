/*
 * An outside format is a file formats/read_NAME.c that defines `const struct reader read_NAME`, or
 * formats/write_NAME.c that defines `const struct writer write_NAME`. The build lists them.
 */
#pragma once

#include <stdio.h>

#include "base/error.h"
#include "binary/debug_file.h"
#include "profile/profile.h"

struct read_options {
	const char *exe;     /* for formats that do not name their binary, or NULL */
	const char *sysroot; /* a folder that stands for / when binaries are looked for, or NULL */
	bool keep_times;
	enum source_detail detail; /* a reader may leave out the rest */
	/* The loader sets these for each file. */
	uint64_t modified_ns; /* since the epoch; for a pipe, when it ended */
	bool is_mapped;       /* its pages may be given back, and are then read again */
};

/** Readers are asked in this order, so that a loose test never shadows a strict one. */
enum reader_rank { READER_BY_MAGIC, READER_BY_SHAPE, READER_LAST_RESORT, READER_RANKS };

struct reader {
	const char *name; /* the format, as `info` shows it */
	enum reader_rank rank;
	/** Looks at the start of the file, which has already been through gzip if need be. */
	bool (*recognises)(struct bytes file);
	/** Fills an empty profile. The caller puts the file's name before any error. */
	struct error *(*read)(struct bytes file, const struct read_options *options,
	                      struct profile *profile);
};

struct write_options {
	uint32_t event;            /* the one that is shown */
	bool no_inline;            /* machine-code functions only */
	bool source;               /* include source text */
	const char *exe, *sysroot; /* as in read_options */
	const struct diff *diff; /* to show instead, with the profile among its NEW runs; or NULL */
	struct interner *notes;  /* gets what the user should know of the result */
};

struct writer {
	const char *name; /* the value of --format */
	bool needs_times;
	/** The caller checks `out` for errors. */
	struct error *(*write)(const struct profile *profile, const struct write_options *options,
	                       FILE *out);
};
