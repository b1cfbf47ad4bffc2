/* Writes JSON. `key` is NULL for an element of an array and for the outermost value. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

/** Initialise as {.out = stream}. Output reaches the stream by json_end_line at the latest. */
struct json {
	FILE *out;
	struct buffer pending;
	bool needs_comma;
};

void json_begin_object(struct json *json, const char *key);
void json_end_object(struct json *json);
void json_begin_array(struct json *json, const char *key);
void json_end_array(struct json *json);

void json_null(struct json *json, const char *key);
void json_bool(struct json *json, const char *key, bool value);
/** NULL is written as null. Malformed UTF-8 becomes U+FFFD. Safe inside an HTML script element. */
void json_string(struct json *json, const char *key, const char *value);
/** UINT64_MAX, which stands for "not known" throughout, is written as null. */
void json_uint(struct json *json, const char *key, uint64_t value);
/** NO_ID is written as null. */
static inline void json_id(struct json *json, const char *key, uint32_t id)
{
	json_uint(json, key, id == NO_ID ? UINT64_MAX : id);
}
/** A string such as "0x401a30"; UINT64_MAX is written as null. */
void json_address(struct json *json, const char *key, uint64_t value);
/** NaN and infinities are written as null. */
void json_double(struct json *json, const char *key, double value);

/** Ends the outermost value with a newline and releases the buffer; another value may follow. */
void json_end_line(struct json *json);
