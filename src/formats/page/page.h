/* The parts of the HTML page that come from the profile. viewer/profile.js reads them. */
#pragma once

#include "analysis/change_tree.h"
#include "formats/format.h"
#include "render/json.h"

/** The page's functions are the table's groups, and its threads the profile's and one for none. */
struct page {
	const struct profile *profile;
	const struct write_options *options;
	struct table table;         /* of the event that is shown first, with inlined functions */
	struct map files;           /* the page's number for each string that is a frame's file */
	struct change_tree changes; /* empty without a diff */
	bool timed;                 /* every sample has a time */
};

/** `profile` and `options` must outlive the page. */
void page_init(struct page *page, const struct profile *profile,
               const struct write_options *options);
void page_deinit(struct page *page);
DEFINE_DEINIT(page_deinit, struct page)

/** The large tables, as columns of numbers. */
void page_add_columns(const struct page *page, struct buffer *out);
/** The small tables, as JSON. */
void page_write_tables(const struct page *page, FILE *out);
/** One member of those. */
void page_json_comparison(struct json *json, const struct page *page);
/** The lines and instructions of the costliest functions, as JSON. */
void page_write_listings(const struct page *page, FILE *out);
