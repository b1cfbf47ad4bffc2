#include "cli/input.h"
#include "render/overview.h"
#include "render/report_json.h"

struct options {
	struct input_options input;
	const char *format;
};

static const char *const formats[] = {"text", "json", NULL};

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	int as_json;
	TRY(cli_choose("--format", options->format, formats, &as_json));
	AUTO(input_deinit) struct input input = {0};
	struct input_options reading = options->input;
	reading.detail = DETAIL_FUNCTIONS;
	TRY(input_load(&reading, invocation->operands, invocation->operand_count, false, &input));
	if (!as_json) {
		input_warn_beside_text(input.profile);
		struct terminal terminal = terminal_of(stdout);
		overview_print_info(&terminal, input.profile);
		return NULL;
	}
	input_warn(input.profile);
	struct json json = {.out = stdout};
	json_begin_object(&json, NULL);
	json_info_members(&json, input.profile);
	json_end_object(&json);
	json_end_line(&json);
	return NULL;
}

const struct command cmd_info = {
        .name = "info",
        .summary = "Say what a profile is: its format, command, events, totals and quality",
        .usage = "[options] [FILE]",
        .examples = "  truprof info\n"
                    "  truprof info --format json perf.data\n",
        .options =
                (const struct option_spec[]){
                        {"format", 0, OPTION_TEXT, offsetof(struct options, format), "F",
                         "text or json", formats},
                        INPUT_BINARY_OPTIONS,
                        {0},
                },
        .options_size = sizeof(struct options),
        .run = run,
};
