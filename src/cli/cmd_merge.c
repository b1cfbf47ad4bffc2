#include <unistd.h>

#include "base/file.h"
#include "cli/input.h"
#include "profile/writer.h"

struct options {
	struct input_options input;
	const char *output;
};

static void write_sample(void *writer, const struct profile_sample *sample)
{
	profile_writer_stream_sample(writer, sample);
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	if (invocation->operand_count == 0 || !options->output)
		return error_usage("merge needs the profiles to sum, and -o OUT");
	if (equal(options->output, "-") && isatty(STDOUT_FILENO))
		return error_usage("a profile is not text, so it is not written to a terminal");
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, options->output, PROFILE_FILE_MODE));
	AUTO(profile_destroy) struct profile *sum = profile_create("truprof", false);
	AUTO(profile_writer_destroy)
	struct profile_writer *writer = profile_writer_create(sum, &output);
	struct merger merger = {.sum = sum, .sink = {write_sample, writer}};
	struct read_options reading = input_reading(&options->input, true);
	TRY(input_merge(&merger, invocation->operands, invocation->operand_count, &reading));
	/* A later run may have left a function uncounted. */
	for (size_t id = 0; id < sum->functions.count; id++)
		profile_writer_touch(writer, TABLE_FUNCTIONS, id);
	TRY(profile_writer_flush(writer));
	TRY(file_take_trouble());
	input_warn(sum);
	return output_publish(&output, true);
}

const struct command cmd_merge = {
        .name = "merge",
        .summary = "Sum many runs or ranks into one profile",
        .usage = "[options] FILE... -o OUT",
        .examples = "  mpirun truprof -o run.%r.tp -- ./solver\n"
                    "  truprof merge run.*.tp -o all.tp\n"
                    "  truprof merge perf.data -o named.tp\n",
        .options =
                (const struct option_spec[]){
                        {"output", 'o', OPTION_TEXT, offsetof(struct options, output), "OUT",
                         "the profile to write; an earlier one is kept as OUT.old"},
                        INPUT_BINARY_OPTIONS,
                        {0},
                },
        .options_size = sizeof(struct options),
        .run = run,
};
