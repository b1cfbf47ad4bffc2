#include "base/buffer.h"

#include <stdio.h>

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
	if (!size)
		return;
	vec_reserve(buffer, size);
	memcpy(buffer->at + buffer->count, bytes, size);
	buffer->count += size;
}

void buffer_add_string(struct buffer *buffer, const char *text)
{
	buffer_add(buffer, text, strlen(text));
}

void buffer_add_uint(struct buffer *buffer, uint64_t value, size_t size, bool big_endian)
{
	for (size_t i = 0; i < size; i++)
		vec_push(buffer, value >> 8 * (big_endian ? size - 1 - i : i));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(buffer, format, arguments);
	va_end(arguments);
}

void buffer_vprintf(struct buffer *buffer, const char *format, va_list arguments)
{
	for (size_t needed = 128;;) {
		vec_reserve(buffer, needed);
		size_t room = buffer->capacity - buffer->count;
		va_list copy;
		va_copy(copy, arguments);
		int length = vsnprintf((char *)buffer->at + buffer->count, room, format, copy);
		va_end(copy);
		if (length < 0)
			mem_exhausted();
		if ((size_t)length < room) {
			buffer->count += length;
			return;
		}
		needed = (size_t)length + 1;
	}
}

char *buffer_string(struct buffer *buffer)
{
	vec_reserve(buffer, 1);
	buffer->at[buffer->count] = 0;
	return (char *)buffer->at;
}
