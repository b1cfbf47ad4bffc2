/* The layout of a saved profile, shared by its reader and writer. See docs/profile-format.md. */
#pragma once

#include "profile/profile.h"

#define PROFILE_MAGIC "\x89truprof\r\n\x1a\n"

enum {
	PROFILE_MAGIC_SIZE = sizeof(PROFILE_MAGIC) - 1,
	PROFILE_VERSION = 1,
	PIECE_LIMIT = 256 << 20, /* bytes of a piece, once decompressed */
	SECTION_ROWS = 1 << 16,  /* the most rows in one section */
};

/** A section's tag. Each table refers only to itself and to those above it. */
enum table_id {
	TABLE_STRINGS,
	TABLE_COMMAND,
	TABLE_NOTES,
	TABLE_EVENTS,
	TABLE_BINARIES,
	TABLE_FUNCTIONS,
	TABLE_FRAMES,
	TABLE_LOCATIONS,
	TABLE_STACKS,
	TABLE_THREADS,
	TABLE_SAMPLES,
	TABLE_ARCS,
	TABLE_RUN,
	TABLE_COUNT
};

enum column_kind {
	COLUMN_NUMBER, /* below `bound`, if that is not 0 */
	COLUMN_ID,     /* a row of the table `bound` */
	COLUMN_OPTIONAL_ID,
	COLUMN_PARENT, /* an earlier row of the same table, or none */
};

enum column_coding {
	CODING_PLAIN, /* the value plus 1, so that "none" is 0 */
	CODING_DELTA, /* the zigzag difference from the row before */
};

struct column {
	uint8_t offset, size; /* of the field in its row */
	uint8_t kind, bound, coding;
};

struct table_layout {
	const char *name;
	size_t row_size;
	size_t offset; /* of the VEC in struct profile */
	const struct column *columns;
	size_t column_count;
};

extern const struct table_layout profile_tables[TABLE_COUNT];

/** Any VEC of struct profile, without its type. */
struct rows {
	char *at;
	size_t count, capacity;
};

/** The run is a table of one row. */
struct rows table_rows(const struct profile *profile, enum table_id table);

/** A field as 64 bits, with NO_ID widened to UNKNOWN. */
static inline uint64_t column_get(const struct column *column, const char *row)
{
	uint64_t wide;
	uint32_t narrow;
	if (column->size == sizeof(wide)) {
		memcpy(&wide, row + column->offset, sizeof(wide));
		return wide;
	}
	memcpy(&narrow, row + column->offset, sizeof(narrow));
	return narrow == NO_ID ? UNKNOWN : narrow;
}

static inline void column_set(const struct column *column, char *row, uint64_t wide)
{
	uint32_t narrow = wide;
	if (column->size == sizeof(wide))
		memcpy(row + column->offset, &wide, sizeof(wide));
	else
		memcpy(row + column->offset, &narrow, sizeof(narrow));
}

static inline uint64_t zigzag(uint64_t difference)
{
	return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t code)
{
	return code >> 1 ^ -(code & 1);
}

/** Times are saved in whole microseconds. */
enum { NS_PER_SAVED_TIME = 1000 };
