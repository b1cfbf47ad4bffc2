/* Builds the sources, lines and frames of a listing. */
#pragma once

#include "analysis/listing/source_files.h"
#include "process/describe.h"

/** Initialise with the listing. Until line_table_settle, a frame's `line` is the line's number. */
struct line_table {
	struct listing *listing;
	struct interner texts;
	struct map source_ids;
	struct index frame_ids;
	VEC(struct source_draft) drafts; /* parallel to the listing's sources */
};

/** Adds a chain that starts in the listed function. Gives its innermost frame, or NO_ID. */
uint32_t line_table_add(struct line_table *table, const struct described_frame *chain,
                        size_t count);
/** Makes the lines, with their text from `files` unless that is NULL. No chain may follow. */
void line_table_settle(struct line_table *table, struct source_files *files, uint32_t binary);
void line_table_deinit(struct line_table *table);
DEFINE_DEINIT(line_table_deinit, struct line_table)

/** Puts the sources in their final order, once they have their costs. */
void listing_sort_sources(struct listing *listing);
