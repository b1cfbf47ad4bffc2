#include <unistd.h>

#include "base/output.h"
#include "cli/pager.h"
#include "cli/sides.h"
#include "formats/registry.h"
#include "render/diff_report.h"

struct options {
	struct input_options input;
	const char *format, *by, *fail_above, *noise, *limit, *old_exe, *output;
	bool all, source;
};

enum format { TEXT, JSON, SVG, HTML };
static const char *const formats[] = {"text", "json", "svg", "html", NULL};

struct comparison {
	int format, by;
	double fail_above, noise;
	size_t limit;
	char **paths[SIDES];
	size_t counts[SIDES];
	struct sides sides;
};

static void comparison_deinit(struct comparison *comparison)
{
	sides_deinit(&comparison->sides);
}
DEFINE_DEINIT(comparison_deinit, struct comparison)

static struct error *split_operands(const struct invocation *invocation, struct comparison *ret)
{
	size_t count = invocation->operand_count, first = 1;
	while (count > 2 && first < count && !equal(invocation->operands[first], "vs"))
		first++;
	size_t second = count > 2 ? first + 1 : first;
	if (second >= count)
		return error_usage(
		        "diff needs OLD and NEW, or several runs of each: OLD... vs NEW...");
	ret->paths[OLD] = invocation->operands;
	ret->counts[OLD] = first;
	ret->paths[NEW] = invocation->operands + second;
	ret->counts[NEW] = count - second;
	return NULL;
}

static struct error *parse(const struct invocation *invocation, struct comparison *ret)
{
	const struct options *options = invocation->options;
	ret->noise = 100 * DIFF_USUAL_NOISE;
	TRY(cli_choose("--format", options->format, formats, &ret->format));
	if (options->output && ret->format < SVG)
		return error_usage("-o is for --format svg and html; redirect the others");
	TRY(cli_choose("--by", options->by, group_by_names, &ret->by));
	if (ret->by == BY_LINE || ret->by == BY_RUN)
		return error_usage("diff cannot go by %s, as those do not match between runs",
		                   options->by);
	TRY(cli_number("--fail-above", options->fail_above, 0, 1e6, &ret->fail_above));
	TRY(cli_number("--noise", options->noise, 0, 100, &ret->noise));
	TRY(cli_limit("--limit", options->limit, DEFAULT_ROWS, &ret->limit));
	return split_operands(invocation, ret);
}

static struct error *load_side(const struct options *options, struct comparison *comparison,
                               enum side side)
{
	struct input_options reading = options->input;
	if (side == OLD && options->old_exe)
		reading.exe = options->old_exe;
	return sides_add(&comparison->sides, side, &reading, comparison->by,
	                 comparison->paths[side], comparison->counts[side]);
}

static struct error *write_picture(const struct options *options,
                                   const struct comparison *comparison)
{
	if (!options->output && isatty(STDOUT_FILENO))
		return error_usage("--format %s needs -o FILE", options->format);
	const struct input *input = sides_new(&comparison->sides);
	struct write_options writing = input_write_options(&options->input, input);
	writing.source = options->source;
	writing.diff = &comparison->sides.diff;
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, options->output ? options->output : "-", 0666));
	TRY((comparison->format == SVG ? &write_svg : &write_html)
	            ->write(input->profile, &writing, output.stream));
	return output_finish(&output);
}

static void print_text(const struct comparison *comparison, bool all)
{
	AUTO(arena_deinit) struct arena arena = {0};
	const char *labels[SIDES];
	for (enum side side = OLD; side < SIDES; side++) {
		labels[side] = comparison->paths[side][0];
		if (comparison->counts[side] > 1)
			labels[side] = arena_printf(&arena, "%s and %zu more", labels[side],
			                            comparison->counts[side] - 1);
	}
	AUTO(pager_deinit) struct pager pager;
	pager_init(&pager);
	diff_text(&pager.terminal, &comparison->sides.diff, labels, comparison->limit, all);
}

static struct error *check_growth(const struct diff *diff, double percent)
{
	if (isnan(change_size(&diff->whole)))
		return error_new(
		        "--fail-above needs costs, and a profile here has only call counts");
	const char *name = "the total";
	const struct change *worst =
	        diff_exceeds(diff, &diff->whole, percent / 100) ? &diff->whole : NULL;
	/* From the last, so that the most telling row is the one that is named. */
	for (size_t rank = diff->order.count; rank-- > 0;) {
		const struct diff_row *row = &diff->rows.at[diff->order.at[rank]];
		const struct change *change =
		        diff_exceeds(diff, &row->self, percent / 100) ? &row->self : &row->total;
		if (diff_exceeds(diff, change, percent / 100)) {
			worst = change;
			name = row->name;
		}
	}
	if (!worst)
		return NULL;
	AUTO(vec_deinit) struct buffer size = {0};
	diff_add_size(&size, diff, change_size(worst));
	return error_new("%s grew by more than %g%% of the old total: %s", name, percent,
	                 buffer_string(&size));
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	AUTO(comparison_deinit) struct comparison comparison = {0};
	TRY(parse(invocation, &comparison));
	TRY(load_side(options, &comparison, OLD));
	TRY(load_side(options, &comparison, NEW));
	sides_warn(&comparison.sides, comparison.format == TEXT);
	sides_compare(&comparison.sides, comparison.noise / 100);
	if (comparison.format == TEXT)
		print_text(&comparison, options->all);
	else if (comparison.format == JSON)
		diff_json(stdout, &comparison.sides.diff);
	else
		TRY(write_picture(options, &comparison));
	TRY(cli_flush());
	return options->fail_above ? check_growth(&comparison.sides.diff, comparison.fail_above)
	                           : NULL;
}

#define FIELD(name) offsetof(struct options, name)

static const struct option_spec option_specs[] = {
        {"format", 0, OPTION_TEXT, FIELD(format), "F",
         "text, json, svg (a flame graph) or html (a page)", formats},
        {"output", 'o', OPTION_TEXT, FIELD(output), "OUT", "the file to write svg or html to"},
        {"source", 0, OPTION_FLAG, FIELD(source), NULL, "put source text in an HTML page"},
        {"fail-above", 0, OPTION_TEXT, FIELD(fail_above), "PERCENT",
         "exit 1 if anything really grew by more than this share of OLD's total"},
        {"noise", 0, OPTION_TEXT, FIELD(noise), "PERCENT",
         "how much the machine's speed varies between runs (default 4)"},
        {"all", 0, OPTION_FLAG, FIELD(all), NULL, "list rows that are within noise too"},
        {"by", 0, OPTION_TEXT, FIELD(by), "KEY",
         "function, file, module, binary, thread or process"},
        {"limit", 'n', OPTION_TEXT, FIELD(limit), "ROWS", "rows of text (default 40; 0 for all)"},
        INPUT_OPTIONS,
        {"old-exe", 0, OPTION_TEXT, FIELD(old_exe), "BINARY", "in place of --exe, for OLD"},
        {0},
};

const struct command cmd_diff = {
        .name = "diff",
        .summary = "Show what changed between two profiles, and whether it is more than noise",
        .usage = "[options] OLD NEW, or OLD... vs NEW...",
        .examples = "  truprof diff profile.tp.old profile.tp\n"
                    "  truprof diff --fail-above 5 main.*.tp vs branch.*.tp\n"
                    "  truprof diff --exe ./solver gmon.out callgrind.out.4711\n",
        .options = option_specs,
        .options_size = sizeof(struct options),
        .run = run,
};
