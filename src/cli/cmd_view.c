#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "cli/sides.h"
#include "formats/registry.h"
#include "profile/writer.h"

struct options {
	struct input_options input;
	const char *output;
	string_vec base;
	bool no_open;
};

/*
 * The page goes in the current folder, as browsers in sandboxes cannot see /tmp. The long suffix
 * keeps it from replacing a page of the user's own.
 */
static char *default_output(const char *profile)
{
	const char *name = profile && !equal(profile, "-") ? path_name(profile) : DEFAULT_PROFILE;
	size_t length = strlen(name) - (ends_with(name, ".tp") ? strlen(".tp") : 0);
	return mem_printf("%.*s.truprof.html", (int)length, name);
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);
	return value && *value;
}

/* It gets a session of its own and none of our streams, so that nothing waits for it to end. */
static void open_in_browser(char *path)
{
	if (!is_set("BROWSER") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY")) {
		cli_message("there is no display: open this file in a browser, on any machine");
		return;
	}
	AUTO(free) char *browsers = mem_string(is_set("BROWSER") ? getenv("BROWSER") : "xdg-open");
	posix_spawnattr_t attributes;
	posix_spawn_file_actions_t actions;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
	posix_spawn_file_actions_init(&actions);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&actions, fd, "/dev/null", O_RDWR, 0);
	int failure = ENOENT;
	char *arguments[] = {NULL, path, NULL};
	for (char *rest = browsers; rest && failure;) {
		arguments[0] = strsep(&rest, ":");
		failure =
		        posix_spawnp(NULL, arguments[0], &actions, &attributes, arguments, environ);
	}
	if (failure)
		cli_message("cannot run %s (%s): open this file in a browser", arguments[0],
		            strerror(failure));
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
}

static struct error *write_page(const struct options *options, const struct input *input,
                                const struct diff *diff, const char *path)
{
	AUTO(output_deinit) struct output output = {0};
	struct error *error = output_init(&output, path, PROFILE_FILE_MODE);
	if (error)
		return error_hint(error, "choose another place for the page with -o FILE");
	struct write_options writing = input_write_options(&options->input, input);
	writing.source = true;
	writing.diff = diff;
	TRY(write_html.write(input->profile, &writing, output.stream));
	return output_finish(&output);
}

static struct error *write_profile(const struct invocation *invocation, const char *path)
{
	const struct options *options = invocation->options;
	AUTO(input_deinit) struct input input = {0};
	TRY(input_load(&options->input, invocation->operands, invocation->operand_count, true,
	               &input));
	return write_page(options, &input, NULL, path);
}

static struct error *write_comparison(const struct invocation *invocation, const char *path)
{
	static char *const usual[] = {DEFAULT_PROFILE};
	const struct options *options = invocation->options;
	size_t count = invocation->operand_count;
	AUTO(sides_deinit) struct sides sides = {0};
	TRY(sides_add(&sides, OLD, &options->input, BY_FUNCTION, (char *const *)options->base.at,
	              options->base.count));
	TRY(sides_add(&sides, NEW, &options->input, BY_FUNCTION,
	              count ? invocation->operands : usual, MAX(count, 1)));
	sides_warn(&sides, false);
	sides_compare(&sides, DIFF_USUAL_NOISE);
	return write_page(options, sides_new(&sides), &sides.diff, path);
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	AUTO(free) char *usual = default_output(invocation->operands[0]);
	const char *path = options->output ? options->output : usual;
	TRY((options->base.count ? write_comparison : write_profile)(invocation, path));
	if (equal(path, "-"))
		return NULL;
	AUTO(free) char *absolute = realpath(path, NULL);
	if (!absolute)
		return error_errno("cannot find %s", path);
	if (!options->no_open)
		open_in_browser(absolute);
	text_put_printable(stdout, absolute);
	putchar('\n');
	return NULL;
}

const struct command cmd_view = {
        .name = "view",
        .summary = "Open a profile in a browser",
        .usage = "[options] [FILE...]",
        .examples = "  truprof view\n"
                    "  truprof view perf.data\n"
                    "  truprof view --base before.tp after.tp\n",
        .options =
                (const struct option_spec[]){
                        {"output", 'o', OPTION_TEXT, offsetof(struct options, output), "PAGE",
                         "where to write the page (default: NAME.truprof.html)"},
                        {"base", 0, OPTION_LIST, offsetof(struct options, base), "OLD",
                         "compare with this profile; repeat it for several runs"},
                        {"no-open", 0, OPTION_FLAG, offsetof(struct options, no_open), NULL,
                         "only write the page and print its path"},
                        INPUT_OPTIONS,
                        {0},
                },
        .options_size = sizeof(struct options),
        .run = run,
};
