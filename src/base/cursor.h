/*
 * The checked reader for all bytes from outside. A read past the end gives zeros and sets
 * `failed`, which stays set, so a parser may check once after a run of reads.
 */
#pragma once

#include "base/base.h"

struct cursor {
	const uint8_t *start;
	size_t position, size;
	bool big_endian;
	bool failed;
};

#define HOST_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

static inline struct cursor cursor_over(struct bytes bytes, bool big_endian)
{
	return (struct cursor){.start = bytes.at, .size = bytes.size, .big_endian = big_endian};
}

static inline size_t cursor_left(const struct cursor *in)
{
	return in->size - in->position;
}

static inline void cursor_fail(struct cursor *in)
{
	in->position = in->size;
	in->failed = true;
}

static inline void cursor_seek(struct cursor *in, uint64_t position)
{
	if (position > in->size || in->failed)
		cursor_fail(in);
	else
		in->position = position;
}

/** The next `size` bytes; empty if there are not that many. */
static inline struct bytes cursor_bytes(struct cursor *in, uint64_t size)
{
	if (size > cursor_left(in)) {
		cursor_fail(in);
		return (struct bytes){0};
	}
	struct bytes bytes = {in->start ? in->start + in->position : NULL, size};
	in->position += size;
	return bytes;
}

static inline void cursor_skip(struct cursor *in, uint64_t size)
{
	cursor_bytes(in, size);
}

/** A cursor over the next `size` bytes, which `in` steps over. */
static inline struct cursor cursor_part(struct cursor *in, uint64_t size)
{
	struct cursor part = cursor_over(cursor_bytes(in, size), in->big_endian);
	part.failed = in->failed;
	return part;
}

/** An unsigned integer of 1 to 8 bytes. */
static inline uint64_t cursor_uint(struct cursor *in, size_t size)
{
	_Static_assert(!HOST_BIG_ENDIAN, "truprof runs on little-endian machines");
	struct bytes bytes = cursor_bytes(in, size);
	uint64_t value = 0;
	if (!bytes.at || size == 0 || size > sizeof(value))
		return 0;
	memcpy(&value, bytes.at, size);
	return in->big_endian ? __builtin_bswap64(value) >> (64 - 8 * size) : value;
}

static inline uint8_t cursor_u8(struct cursor *in)
{
	return cursor_uint(in, 1);
}

static inline uint16_t cursor_u16(struct cursor *in)
{
	return cursor_uint(in, 2);
}

static inline uint32_t cursor_u32(struct cursor *in)
{
	return cursor_uint(in, 4);
}

static inline uint64_t cursor_u64(struct cursor *in)
{
	return cursor_uint(in, 8);
}

static inline uint64_t cursor_leb(struct cursor *in, bool is_signed)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 70 && in->position < in->size; shift += 7) {
		uint8_t byte = in->start[in->position++];
		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte & 0x80)
			continue;
		if (is_signed && (byte & 0x40) && shift < 57)
			value |= UINT64_MAX << (shift + 7);
		return value;
	}
	cursor_fail(in);
	return 0;
}

static inline uint64_t cursor_uleb(struct cursor *in)
{
	return cursor_leb(in, false);
}

static inline int64_t cursor_sleb(struct cursor *in)
{
	return (int64_t)cursor_leb(in, true);
}

/** A NUL-terminated string; "" if it has no end. */
static inline const char *cursor_string(struct cursor *in)
{
	const uint8_t *text = cursor_left(in) ? in->start + in->position : NULL;
	const uint8_t *end = text ? memchr(text, 0, cursor_left(in)) : NULL;
	if (!end) {
		cursor_fail(in);
		return "";
	}
	in->position += end - text + 1;
	return (const char *)text;
}
