/* What the rows of source and of instructions have in common, in a listing as text. */
#pragma once

#include "render/listing.h"

struct page {
	const struct terminal *terminal;
	const struct annotation *annotation;
	const struct listing *listing;
	struct buffer row; /* printable text that has yet to be printed */
	size_t used;       /* columns of the current line */
};

/** Prints printable text on the current line. */
PRINTF(3, 4) void page_put(struct page *page, enum style style, const char *format, ...);
/** Prints any text, such as a line of source, as far as it fits, and ends the line. */
void page_end_with(struct page *page, enum style style, const char *text);
/** The same for a function's name, with printable text on either side. */
void page_end_with_name(struct page *page, enum style style, const char *before, const char *name,
                        const char *after);

void page_cost_headings(struct page *page);
/** A zeroed cost gives blanks. */
void page_cost(struct page *page, struct listing_cost cost);
/** A line that stands for rows that are left out. */
void page_gap(struct page *page, size_t count, const char *noun, uint64_t self);

/** Whether a row costs enough to be shown in a long listing, where the dearest costs `highest`. */
bool page_is_hot(const struct page *page, uint64_t total, uint64_t highest);
/** Marks a row and its neighbours, among `count`. */
void page_keep_around(bool *kept, size_t count, size_t row);

void page_instructions(struct page *page);
