#include "base/lines.h"
#include "process/jit/readers.h"

static bool scan_field(char **text, uint64_t *ret)
{
	*text = skip_blanks(*text);
	if (!scan_prefix(text, "0x"))
		scan_prefix(text, "0X");
	return scan_number(text, 16, ret) && is_blank(**text);
}

struct error *jit_read_perf_map(struct bytes file, struct jit_table *table)
{
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	struct error *first_error = NULL;
	for (char *line; (line = lines_next_data(&lines));) {
		uint64_t start, size;
		if (scan_field(&line, &start) && scan_field(&line, &size) && start + size >= start)
			vec_push(&table->codes, {0, start, start + size,
			                         intern(&table->texts, skip_blanks(line))});
		/* A program that is killed, or still runs, may have written half a line. */
		else if (!first_error && !lines.unterminated)
			first_error = lines_error(&lines, "not of the form START SIZE NAME");
	}
	return first_error;
}
