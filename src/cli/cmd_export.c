#include <unistd.h>

#include "base/output.h"
#include "cli/input.h"
#include "cli/progress.h"
#include "formats/registry.h"

struct options {
	struct input_options input;
	const char *format, *output;
	bool source;
};

static const char *const formats[] = {
/* The name of a writer is that of its file, after "write_". */
#define ROW(name) &#name[sizeof("write_") - 1],
#include "writers.inc"
        NULL,
};

static const char *format_by_name(const char *path)
{
	const char *dot = path ? strrchr(path, '.') : NULL;
	for (const char *const *format = formats; dot && *format; format++)
		if (equal(dot + 1, *format))
			return *format;
	return NULL;
}

static struct error *write_with_progress(const struct writer *writer, const struct profile *profile,
                                         const struct write_options *options, struct output *output)
{
	/* What reads standard output may be writing to the terminal itself. */
	AUTO(progress_destroy)
	struct progress *progress = output->is_pending ? progress_create() : NULL;
	progress_set(progress, "writing %s", output->path);
	return writer->write(profile, options, output->stream);
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	const char *format = options->format ? options->format : format_by_name(options->output);
	if (!format)
		return error_usage("export needs --format");
	int index;
	TRY(cli_choose("--format", format, formats, &index));
	const struct writer *writer = format_writers[index];
	if (!options->output && isatty(STDOUT_FILENO))
		return error_usage("export needs -o FILE, or -o - to write to the terminal");
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, options->output ? options->output : "-", 0666));
	AUTO(input_deinit) struct input input = {0};
	TRY(input_load(&options->input, invocation->operands, invocation->operand_count,
	               writer->needs_times, &input));
	input_warn(input.profile);
	struct write_options writing = input_write_options(&options->input, &input);
	writing.source = options->source;
	AUTO(interner_deinit) struct interner notes = {0};
	writing.notes = &notes;
	TRY(write_with_progress(writer, input.profile, &writing, &output));
	vec_each (note, &notes.strings)
		cli_message("%s", *note);
	return output_finish(&output);
}

const struct command cmd_export = {
        .name = "export",
        .summary = "Write a profile for another tool, or as a picture or a page",
        .usage = "[options] [FILE...] --format F -o OUT",
        .examples = "  truprof export --format svg -o flame.svg\n"
                    "  truprof export perf.data --format pprof -o cpu.pb.gz\n"
                    "  truprof export --format folded --thread 'worker*' -o -\n",
        .options =
                (const struct option_spec[]){
                        {"format", 0, OPTION_TEXT, offsetof(struct options, format), "F",
                         "folded, pprof, callgrind, firefox, svg, html or gmon", formats},
                        {"output", 'o', OPTION_TEXT, offsetof(struct options, output), "OUT",
                         "the file to write; - is standard output"},
                        {"source", 0, OPTION_FLAG, offsetof(struct options, source), NULL,
                         "put source text in an HTML page"},
                        INPUT_OPTIONS,
                        {0},
                },
        .options_size = sizeof(struct options),
        .run = run,
};
