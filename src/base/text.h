/* Names and paths come from users' files: these functions keep them text. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

/** The length of the well-formed UTF-8 character at `text`, or 0 if there is none. */
size_t utf8_decode(const char *text, uint32_t *code);
/** Whether a terminal would act on the character, or turn the text around it. */
bool text_is_control(uint32_t code);
/** Whether it is all printable ASCII, as nearly every name is. Much faster than decoding it. */
bool text_is_plain(const char *text, size_t length);
/** Adds `text` with control characters and malformed UTF-8 spelled as \xNN. */
void text_add_printable(struct buffer *out, const char *text);
/** The same, to a stream. */
void text_put_printable(FILE *out, const char *text);
/** Adds `word`, quoted if a shell would not take it as it is. */
void text_add_shell_word(struct buffer *out, const char *word);
/** Adds `lead`, then the number in base 10 or 16. Several times as fast as buffer_printf. */
void text_add_number(struct buffer *out, const char *lead, uint64_t number, unsigned base);
/** Adds two lower-case hexadecimal digits for each byte. */
void text_add_hex(struct buffer *out, struct bytes bytes);
