/* The lines of a text file, however it was saved. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct lines {
	struct bytes rest;
	const uint8_t *held; /* in a mapped file, where the pages that were not given back start */
	struct buffer text;
	char ending;
	size_t number;     /* of the latest line, from 1 */
	bool unterminated; /* the file ends in the latest line, which may have been cut short */
};

/** Skips a byte order mark. */
struct lines lines_over(struct bytes file);
/** The same, but the memory of a mapped file is given back as it is read. */
struct lines lines_through(struct bytes file, bool is_mapped);
/** The start of a file, which is enough to tell its format. */
struct lines lines_at_start(struct bytes file);
/** Fails if a line is over the limit. Of an ordinary file it reads next to nothing. */
MUST_USE struct error *lines_check_lengths(struct bytes file);
void lines_deinit(struct lines *lines);
DEFINE_DEINIT(lines_deinit, struct lines)

/** The next line without white space at its end, or NULL. It may be changed, until the next. */
char *lines_next(struct lines *lines);
/** The same, but it passes over blank lines and those that start with #. */
char *lines_next_data(struct lines *lines);
/** An error that names the latest line. */
MAKES_ERROR PRINTF(2, 3) struct error *lines_error(const struct lines *lines, const char *format,
                                                   ...);

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline char *skip_blanks(const char *text)
{
	while (is_blank(*text))
		text++;
	return (char *)text;
}

/** Steps over `prefix`, if the text starts with it. */
static inline bool scan_prefix(char **text, const char *prefix)
{
	if (!starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/** Steps over digits of base 10 or 16. False if there are none, or they do not fit. */
bool scan_number(char **text, unsigned base, uint64_t *ret);
