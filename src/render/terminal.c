#include "render/terminal.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

#include "analysis/brief_name.h"
#include "base/text.h"

enum { NARROWEST = 40, PLAIN_TERMINAL_WIDTH = 80, FILE_WIDTH = 160, DEEPEST_ARGUMENTS = 2 };

static size_t width_of(FILE *out)
{
	const char *columns = getenv("COLUMNS");
	long asked = columns ? strtol(columns, NULL, 10) : 0;
	struct winsize size;
	if (asked > 0)
		return asked;
	if (!isatty(fileno(out)))
		return FILE_WIDTH;
	return ioctl(fileno(out), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col
	                                                                 : PLAIN_TERMINAL_WIDTH;
}

bool terminal_is_capable(FILE *out)
{
	const char *kind = getenv("TERM");
	return isatty(fileno(out)) && !(kind && equal(kind, "dumb"));
}

struct terminal terminal_of(FILE *out)
{
	const char *no_colour = getenv("NO_COLOR");
	size_t width = width_of(out);
	return (struct terminal){
	        .out = out,
	        .width = MAX(width, NARROWEST),
	        .colour = terminal_is_capable(out) && !(no_colour && *no_colour),
	        .unicode = equal(nl_langinfo(CODESET), "UTF-8"),
	};
}

void terminal_put(const struct terminal *terminal, enum style style, const char *text)
{
	static const char *const codes[] = {"", "1", "2", "31", "33", "32"};
	if (terminal->colour && style != STYLE_PLAIN && *text)
		fprintf(terminal->out, "\033[%sm%s\033[0m", codes[style], text);
	else
		fputs(text, terminal->out);
}

/* Steps over one character, and gives its columns. */
static size_t take_character(const char **text)
{
	uint32_t code;
	size_t length = utf8_decode(*text, &code);
	*text += MAX(length, 1);
	int width = code < 0x80 ? 1 : wcwidth(code);
	return width < 0 ? 1 : width;
}

size_t text_width(const char *text)
{
	size_t width = 0;
	while (*text)
		width += take_character(&text);
	return width;
}

/* The end of as much of `text` as fits. */
static const char *fitting_end(const char *text, size_t width)
{
	for (size_t used = 0; *text;) {
		const char *start = text;
		used += take_character(&text);
		if (used > width)
			return start;
	}
	return text;
}

void terminal_paragraph(const struct terminal *terminal, enum style style, const char *lead,
                        const char *text)
{
	AUTO(vec_deinit) struct buffer printable = {0}, line = {0};
	text_add_printable(&printable, text);
	size_t indent = text_width(lead);
	buffer_add_string(&line, lead);
	for (const char *rest = buffer_string(&printable); *rest; rest += strspn(rest, " ")) {
		const char *end = fitting_end(rest, terminal->width - indent);
		const char *space = *end ? memrchr(rest, ' ', end - rest + 1) : NULL;
		end = space ? space : end;
		buffer_add(&line, rest, end - rest);
		terminal_put(terminal, style, buffer_string(&line));
		fputc('\n', terminal->out);
		line.count = 0;
		buffer_printf(&line, "%*s", (int)indent, "");
		rest = end;
	}
}

void terminal_fit(const struct terminal *terminal, struct buffer *out, const char *text,
                  size_t width)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	text_add_printable(&printable, text);
	const char *whole = buffer_string(&printable), *gap = terminal_glyph(terminal, "…", "..");
	size_t left = text_width(whole);
	if (left <= width) {
		buffer_add_string(out, whole);
		return;
	}
	/* The end of a name or a path says more than its start. */
	size_t room = width - MIN(width, text_width(gap)), head = room / 3;
	buffer_add(out, whole, fitting_end(whole, head) - whole);
	buffer_add_string(out, gap);
	while (left > room - head)
		left -= take_character(&whole);
	buffer_add_string(out, whole);
}

void terminal_fit_name(const struct terminal *terminal, struct buffer *out, const char *name,
                       size_t width)
{
	AUTO(vec_deinit) struct buffer brief = {0};
	const char *shown = name, *gap = terminal_glyph(terminal, "…", "..");
	for (int depth = DEEPEST_ARGUMENTS; depth >= -1 && text_width(shown) > width; depth--) {
		brief_name(&brief, name, MAX(depth, 0), depth < 0 ? NULL : gap);
		shown = buffer_string(&brief);
	}
	terminal_fit(terminal, out, shown, width);
}
