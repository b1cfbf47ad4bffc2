#include "render/table_check.h"

#include <inttypes.h>

#include "base/text.h"
#include "render/json.h"

/* For each kind of defect. */
enum { ROWS_SHOWN = 20 };

static const struct {
	const char *key, *heading;
} kinds[DEFECT_KIND_COUNT] = {
        [DEFECT_NO_TYPE] = {"no_type", "Functions whose symbol lacks .type @function"},
        [DEFECT_NO_SIZE] = {"no_size", "Functions whose symbol lacks .size"},
        [DEFECT_OVERLAP] = {"overlap", "Symbols that overlap"},
        [DEFECT_INNER_LABEL] = {"inner_label",
                                "Labels inside a function, which split it in other tools"},
        [DEFECT_NO_SYMBOL] = {"no_symbol", "Code with no symbol"},
};

static const char *function_name(struct names *names, const struct defect *defect)
{
	return defect->function ? names_of_function(names, defect->function).name : NULL;
}

static void write_row(FILE *out, const struct defect *defect, struct names *names)
{
	uint64_t size = defect->range.end - defect->range.start;
	fprintf(out, "  %#10" PRIx64 " ", defect->range.start);
	if (size)
		fprintf(out, "%7" PRIu64 " %-5s  ", size, size == 1 ? "byte" : "bytes");
	else
		fprintf(out, "%15s", "");
	text_put_printable(out, defect->symbol ? defect->symbol : function_name(names, defect));
	if (defect->kind == DEFECT_OVERLAP || defect->kind == DEFECT_INNER_LABEL) {
		fputs(defect->other ? " overlaps " : " in ", out);
		text_put_printable(out,
		                   defect->other ? defect->other : function_name(names, defect));
	}
	fputc('\n', out);
}

static double percent(uint64_t part, uint64_t total)
{
	return total ? 100.0 * (double)part / (double)total : 0;
}

static void write_score(FILE *out, const char *tool, struct tool_score score)
{
	fprintf(out, "  %-5s would leave %5.1f%% raw and misname %5.1f%%\n", tool,
	        percent(score.raw, score.total), percent(score.misnamed, score.total));
}

void table_check_write_text(FILE *out, const struct table_check *check, struct names *names)
{
	const struct defect *defects = check->defects.at;
	for (size_t first = 0, count; first < check->defects.count; first += count) {
		for (count = 1; first + count < check->defects.count; count++)
			if (defects[first + count].kind != defects[first].kind)
				break;
		fprintf(out, "%s: %zu\n", kinds[defects[first].kind].heading, count);
		for (size_t i = 0; i < MIN(count, ROWS_SHOWN); i++)
			write_row(out, &defects[first + i], names);
		if (count > ROWS_SHOWN)
			fprintf(out, "  and %zu more; --format json lists all\n",
			        count - ROWS_SHOWN);
		fputc('\n', out);
	}
	if (!check->defects.count)
		fputs("No defects.\n", out);
	if (check->excused)
		fprintf(out, "Not counted: %zu labels of the C start-up files.\n", check->excused);
	fprintf(out, "Of %" PRIu64 " bytes in functions:\n", check->perf.total);
	write_score(out, "perf", check->perf);
	write_score(out, "gprof", check->gprof);
}

static void json_score(struct json *json, const char *tool, struct tool_score score)
{
	json_begin_object(json, tool);
	json_uint(json, "raw_bytes", score.raw);
	json_uint(json, "misnamed_bytes", score.misnamed);
	json_end_object(json);
}

void table_check_write_json(FILE *out, const struct table_check *check, struct names *names)
{
	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	json_uint(&json, "code_bytes", check->perf.total);
	json_score(&json, "perf", check->perf);
	json_score(&json, "gprof", check->gprof);
	json_begin_array(&json, "defects");
	vec_each (defect, &check->defects) {
		uint64_t size = defect->range.end - defect->range.start;
		json_begin_object(&json, NULL);
		json_string(&json, "kind", kinds[defect->kind].key);
		json_address(&json, "address", defect->range.start);
		json_uint(&json, "size", size ? size : UINT64_MAX);
		json_string(&json, "symbol", defect->symbol);
		json_string(&json, "overlaps", defect->other);
		json_string(&json, "function", function_name(names, defect));
		json_end_object(&json);
	}
	json_end_array(&json);
	json_end_object(&json);
	json_end_line(&json);
}
