#include "base/lines.h"

#include <ctype.h>

#include "base/file.h"
#include "base/limits.h"

enum { START_SIZE = 1 << 20, RELEASE_STEP = 1 << 20 };

struct lines lines_over(struct bytes file)
{
	if (file.size >= 3 && memcmp(file.at, "\xef\xbb\xbf", 3) == 0)
		file = (struct bytes){file.at + 3, file.size - 3};
	bool has_newline = file.size && memchr(file.at, '\n', file.size);
	return (struct lines){.rest = file, .ending = has_newline ? '\n' : '\r'};
}

struct lines lines_through(struct bytes file, bool is_mapped)
{
	struct lines lines = lines_over(file);
	lines.held = is_mapped ? file.at : NULL;
	return lines;
}

struct lines lines_at_start(struct bytes file)
{
	return lines_over((struct bytes){file.at, MIN(file.size, START_SIZE)});
}

struct error *lines_check_lengths(struct bytes file)
{
	for (const uint8_t *at = file.at; file.at + file.size - at > LINE_LENGTH_LIMIT; at++) {
		const uint8_t *end = memrchr(at, '\n', LINE_LENGTH_LIMIT + 1);
		at = end ? end : memrchr(at, '\r', LINE_LENGTH_LIMIT + 1);
		if (!at)
			return error_new("a line is longer than the limit of %d MiB",
			                 LINE_LENGTH_LIMIT >> 20);
	}
	return NULL;
}

void lines_deinit(struct lines *lines)
{
	vec_deinit(&lines->text);
}

char *lines_next(struct lines *lines)
{
	struct bytes rest = lines->rest;
	if (!rest.size)
		return NULL;
	if (lines->held && rest.at - lines->held >= RELEASE_STEP) {
		file_release_pages((struct bytes){lines->held, rest.at - lines->held});
		lines->held = rest.at;
	}
	const uint8_t *end = memchr(rest.at, lines->ending, rest.size);
	size_t length = end ? (size_t)(end - rest.at) : rest.size, taken = length + (end != NULL);
	lines->rest = (struct bytes){rest.at + taken, rest.size - taken};
	lines->unterminated = !end;
	lines->number++;

	while (length && isspace(rest.at[length - 1]))
		length--;
	lines->text.count = 0;
	buffer_add(&lines->text, rest.at, length);
	return buffer_string(&lines->text);
}

char *lines_next_data(struct lines *lines)
{
	char *line;
	do
		line = lines_next(lines);
	while (line && (!*line || *line == '#'));
	return line;
}

struct error *lines_error(const struct lines *lines, const char *format, ...)
{
	AUTO(vec_deinit) struct buffer message = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&message, format, arguments);
	va_end(arguments);
	return error_new("line %zu: %s", lines->number, buffer_string(&message));
}

static unsigned digit_value(char c)
{
	if (c >= '0' && c <= '9')
		return c - '0';
	c |= 'a' - 'A';
	return c >= 'a' && c <= 'f' ? (unsigned)(c - 'a' + 10) : UINT8_MAX;
}

bool scan_number(char **text, unsigned base, uint64_t *ret)
{
	char *at = *text;
	uint64_t value = 0;
	for (unsigned digit; (digit = digit_value(*at)) < base; at++)
		if (__builtin_mul_overflow(value, base, &value) ||
		    __builtin_add_overflow(value, digit, &value))
			return false;
	if (at == *text)
		return false;
	*text = at;
	*ret = value;
	return true;
}
