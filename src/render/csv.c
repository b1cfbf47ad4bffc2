#include "render/csv.h"

#include <inttypes.h>
#include <math.h>

#include "base/text.h"

void csv_plain(struct csv *csv, const char *fields)
{
	if (csv->needs_comma)
		fputc(',', csv->out);
	fputs(fields, csv->out);
	csv->needs_comma = true;
}

void csv_string(struct csv *csv, const char *value)
{
	AUTO(vec_deinit) struct buffer printable = {0};
	const char *start = value ? value + strspn(value, " ") : "";
	if (*start && strchr("=+-@", *start))
		vec_push(&printable, '\'');
	text_add_printable(&printable, value ? value : "");
	const char *text = buffer_string(&printable);
	if (!strpbrk(text, "\",;")) {
		csv_plain(csv, text);
		return;
	}
	csv_plain(csv, "\"");
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', csv->out);
		fputc(*text, csv->out);
	}
	fputc('"', csv->out);
}

void csv_uint(struct csv *csv, uint64_t value)
{
	csv_plain(csv, "");
	if (value != UINT64_MAX)
		fprintf(csv->out, "%" PRIu64, value);
}

void csv_address(struct csv *csv, uint64_t value)
{
	csv_plain(csv, "");
	if (value != UINT64_MAX)
		fprintf(csv->out, "0x%" PRIx64, value);
}

void csv_double(struct csv *csv, double value)
{
	csv_plain(csv, "");
	if (isfinite(value))
		fprintf(csv->out, "%.6g", value);
}

void csv_end_line(struct csv *csv)
{
	fputc('\n', csv->out);
	csv->needs_comma = false;
}
