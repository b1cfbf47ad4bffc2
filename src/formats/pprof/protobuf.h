/* As much of the wire format of protocol buffers as pprof's profile.proto needs. */
#pragma once

#include "base/buffer.h"
#include "base/cursor.h"

/* What our own files call things. */
#define PPROF_CUT "[cut]"   /* the function at the root of a cut stack */
#define PPROF_CALLS "calls" /* a sample type whose stacks are a callee and perhaps its caller */
#define PPROF_NO_STACKS "The source has no stacks, so cum is no more than flat." /* a comment */

/* The numbers of the fields of profile.proto. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DROP_FRAMES,
	PROFILE_KEEP_FRAMES,
	PROFILE_TIME,
	PROFILE_DURATION,
	PROFILE_PERIOD_TYPE,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_SAMPLE_TYPE,
	PROFILE_DOCUMENTATION,
	FIELD_LIMIT
};
enum { ROW_ID = 1 }; /* of a mapping, location or function */
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER };
enum {
	MAPPING_START = 2,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES
};
enum { LOCATION_MAPPING = 2, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_NAME = 2, FUNCTION_SYMBOL, FUNCTION_FILE, FUNCTION_LINE };

struct proto_field {
	uint64_t number;
	bool is_bytes;
	uint64_t value;
	struct bytes bytes;
};

/** False at the end, and at damage, which fails the cursor. */
bool proto_next(struct cursor *message, struct proto_field *ret);

/** The integers of a message by their field numbers; 0 where one is absent. */
struct proto_numbers {
	uint64_t of[FIELD_LIMIT];
};
/** False if the message is damaged. */
bool proto_read_numbers(struct bytes message, struct proto_numbers *ret);
/** Appends the values of a repeated field, packed or not. False if it is damaged. */
bool proto_read_repeated(const struct proto_field *field, u64_vec *values);

/** Leaves out 0. */
void proto_add_number(struct buffer *message, unsigned field, uint64_t value);
/** Adds `part`, a message or packed integers, and empties it. */
void proto_add_part(struct buffer *message, unsigned field, struct buffer *part);
