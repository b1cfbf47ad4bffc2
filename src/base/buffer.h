/* Growing bytes or text. It is a VEC: zero-initialise it, and release it with vec_deinit. */
#pragma once

#include <stdarg.h>

#include "base/vec.h"

struct buffer {
	uint8_t *at;
	size_t count, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_string(struct buffer *buffer, const char *text);
/** An integer of `size` bytes. */
void buffer_add_uint(struct buffer *buffer, uint64_t value, size_t size, bool big_endian);
PRINTF(2, 3) void buffer_printf(struct buffer *buffer, const char *format, ...);
PRINTF(2, 0) void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments);
/** The contents with a NUL after them, until the buffer next changes. */
__attribute__((returns_nonnull)) char *buffer_string(struct buffer *buffer);

static inline void buffer_add_uleb(struct buffer *buffer, uint64_t value)
{
	vec_reserve(buffer, 10);
	for (; value >= 0x80; value >>= 7)
		buffer->at[buffer->count++] = value | 0x80;
	buffer->at[buffer->count++] = value;
}

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){buffer->at, buffer->count};
}
