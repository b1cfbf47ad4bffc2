#include "base/text.h"

size_t utf8_decode(const char *text, uint32_t *code)
{
	static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
	const uint8_t *bytes = (const uint8_t *)text;
	*code = bytes[0];
	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
		return 0;
	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	*code &= 0x7fU >> length;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
	return *code < smallest[length] || *code > 0x10ffff || surrogate ? 0 : length;
}

/* C0 and C1 controls drive a terminal; the direction overrides reorder what follows them. */
bool text_is_control(uint32_t code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x202a && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

bool text_is_plain(const char *text, size_t length)
{
	const uint64_t each = UINT64_MAX / 0xff;
	uint64_t outside = 0; /* a byte's top bit gets set if it is below ' ' or above '~' */
	size_t i = 0;
	for (uint64_t word; i + sizeof(word) <= length; i += sizeof(word)) {
		memcpy(&word, text + i, sizeof(word));
		outside |= (word - each * ' ') | (word + each) | word;
	}
	for (; i < length; i++)
		outside |= (uint8_t)text[i] < ' ' || (uint8_t)text[i] > '~' ? 0x80 : 0;
	return !(outside & each * 0x80);
}

void text_add_printable(struct buffer *out, const char *text)
{
	size_t size = strlen(text);
	if (text_is_plain(text, size)) {
		buffer_add(out, text, size);
		return;
	}
	while (*text) {
		size_t run = 0, length;
		uint32_t code;
		while ((length = utf8_decode(text + run, &code)) && !text_is_control(code))
			run += length;
		buffer_add(out, text, run);
		text += run;
		if (*text)
			buffer_printf(out, "\\x%02x", (uint8_t)*text++);
	}
}

void text_put_printable(FILE *out, const char *text)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	text_add_printable(&printable, text);
	fputs(buffer_string(&printable), out);
}

void text_add_number(struct buffer *out, const char *lead, uint64_t number, unsigned base)
{
	char digits[20], *end = digits + sizeof(digits), *first = end;
	do {
		uint64_t rest = base == 16 ? number / 16 : number / 10;
		*--first = "0123456789abcdef"[number - rest * base];
		number = rest;
	} while (number);
	buffer_add_string(out, lead);
	buffer_add(out, first, end - first);
}

void text_add_hex(struct buffer *out, struct bytes bytes)
{
	for (size_t i = 0; i < bytes.size; i++)
		buffer_printf(out, "%02x", bytes.at[i]);
}

void text_add_shell_word(struct buffer *out, const char *word)
{
	if (*word && !strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~!")) {
		buffer_add_string(out, word);
		return;
	}
	vec_push(out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_add_string(out, "'\\'");
		vec_push(out, *word);
	}
	vec_push(out, '\'');
}
