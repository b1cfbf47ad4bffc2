/* Finds source files, and judges whether they are still those that were compiled. */
#pragma once

#include "analysis/listing.h"
#include "base/file.h"
#include "base/map.h"

/** Initialise with the profile and the options. */
struct source_files {
	const struct profile *profile;
	const struct listing_options *options;
	struct interner paths;
	VEC(struct source_file *) by_path; /* NULL where there is no readable file */
};

/** A file as the debug information or the profile knows it. */
struct wanted_source {
	const char *path;
	const uint8_t *md5; /* or NULL */
	uint32_t binary;
	uint32_t last_line; /* that has code */
};

/** With SOURCE_SHOWN, gives its lines, which live as long as `files`. Reasons go to `notes`. */
enum source_state source_files_read(struct source_files *files, const struct wanted_source *wanted,
                                    struct interner *notes, const string_vec **ret);
void source_files_deinit(struct source_files *files);
