/* Where text goes, and what can be shown there. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_RED, STYLE_YELLOW, STYLE_GREEN };

struct terminal {
	FILE *out;
	size_t width;
	bool colour, unicode;
};

/** Whether it is a terminal that understands escape sequences. */
bool terminal_is_capable(FILE *out);
/** Colour only on a terminal, unless NO_COLOR is set. COLUMNS overrides the width. */
struct terminal terminal_of(FILE *out);

/** The first spelling where it can be shown, otherwise the second. */
static inline const char *terminal_glyph(const struct terminal *terminal, const char *unicode,
                                         const char *ascii)
{
	return terminal->unicode ? unicode : ascii;
}

/** `text` must be printable already. */
void terminal_put(const struct terminal *terminal, enum style style, const char *text);
/** Any text, as whole lines broken at spaces. Later lines line up after `lead`. */
void terminal_paragraph(const struct terminal *terminal, enum style style, const char *lead,
                        const char *text);

/** The columns that printable text takes. */
size_t text_width(const char *text);
/** Appends any text, made printable, with its middle left out if it is wider than `width`. */
void terminal_fit(const struct terminal *terminal, struct buffer *out, const char *text,
                  size_t width);
/** The same for a function's name, which first loses its innermost arguments and parameters. */
void terminal_fit_name(const struct terminal *terminal, struct buffer *out, const char *name,
                       size_t width);
