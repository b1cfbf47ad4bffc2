#include "cli/command.h"

#include <fcntl.h>
#include <getopt.h>
#include <signal.h>

#include "base/arena.h"
#include "base/file.h"
#include "base/suggest.h"
#include "base/text.h"

enum { LONG_ONLY = 0x100, HELP_COLUMN = 26 };

static void print_line(const char *lead, const char *text)
{
	AUTO(vec_deinit) struct buffer line = {0};
	buffer_add_string(&line, lead);
	text_add_printable(&line, text);
	fprintf(stderr, "%s\n", buffer_string(&line));
}

void cli_message(const char *format, ...)
{
	AUTO(vec_deinit) struct buffer text = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	print_line("truprof: ", buffer_string(&text));
}

void cli_report(struct error *error)
{
	print_line("truprof: ", error->message);
	if (error->hint)
		print_line("         ", error->hint);
	error_destroy(error);
}

struct error *cli_flush(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		return error_errno("cannot write standard output");
	return NULL;
}

struct error *cli_choose(const char *option, const char *value, const char *const *choices,
                         int *ret)
{
	AUTO(vec_deinit) struct buffer all = {0};
	for (*ret = 0; choices[*ret]; ++*ret) {
		if (!value || equal(value, choices[*ret]))
			return NULL;
		buffer_printf(&all, "%s%s", *ret ? ", " : "", choices[*ret]);
	}
	return error_hint(error_usage("%s cannot be '%s'", option, value), "choose from: %s",
	                  buffer_string(&all));
}

struct error *cli_number(const char *option, const char *value, double lowest, double highest,
                         double *ret)
{
	if (!value)
		return NULL;
	char *end;
	*ret = strtod(value, &end);
	if (end == value || *end || !(*ret >= lowest && *ret <= highest))
		return error_usage("%s needs a number from %.15g to %.15g, not '%s'", option,
		                   lowest, highest, value);
	return NULL;
}

struct error *cli_limit(const char *option, const char *value, size_t usual, size_t *ret)
{
	double limit = usual;
	TRY(cli_number(option, value, 0, UINT32_MAX, &limit));
	*ret = limit >= 1 ? (size_t)limit : SIZE_MAX;
	return NULL;
}

static void print_help(const struct command *command)
{
	printf("Usage: truprof %s %s\n\n%s.\n\nOptions:\n", command->name, command->usage,
	       command->summary);
	for (const struct option_spec *spec = command->options; spec->name; spec++) {
		int width = spec->letter ? printf("  -%c, ", spec->letter) : printf("      ");
		width += printf(spec->value_optional ? "--%s[=%s]" : "--%s %s", spec->name,
		                spec->value_name ? spec->value_name : "");
		printf("%*s %s\n", MAX(HELP_COLUMN - width, 0), "", spec->help);
	}
	printf("%-*s show this help\n", HELP_COLUMN, "  -h, --help");
	if (command->examples)
		printf("\nExamples:\n%s", command->examples);
}

static int option_code(const struct command *command, const struct option_spec *spec)
{
	return spec->letter ? spec->letter : LONG_ONLY + (int)(spec - command->options);
}

static void store(const struct option_spec *spec, void *options)
{
	void *field = (char *)options + spec->offset;
	if (spec->kind == OPTION_FLAG)
		*(bool *)field = true;
	else if (spec->kind == OPTION_TEXT)
		*(const char **)field = optarg;
	else
		vec_push((string_vec *)field, optarg);
}

static struct error *no_such_option(const struct command *command, const char *word)
{
	AUTO(arena_deinit) struct arena texts = {0};
	struct suggestion suggestion = {.typed = arena_copy(&texts, word, strcspn(word, "="))};
	for (const struct option_spec *spec = command->options; spec->name; spec++)
		suggestion_offer(&suggestion, arena_printf(&texts, "--%s", spec->name));
	if (suggestion.best && equal(suggestion.best, suggestion.typed))
		return error_usage("%s takes no value", suggestion.best);
	return suggestion_hint(&suggestion,
	                       error_usage("%s has no option %s", command->name, word));
}

static struct error *parse(const struct command *command, int argc, char **argv, void *options,
                           bool *wants_help)
{
	AUTO(vec_deinit) struct buffer letters = {0};
	AUTO(vec_deinit) VEC(struct option) names = {0};
	buffer_add_string(&letters, command->runs_operands ? "+:h" : ":h");
	vec_push(&names, {"help", no_argument, NULL, 'h'});
	for (const struct option_spec *spec = command->options; spec->name; spec++) {
		/* As getopt counts them: one for a value, and two for one that may be left out. */
		int colons = (spec->kind != OPTION_FLAG) + spec->value_optional;
		if (spec->letter)
			buffer_printf(&letters, "%c%.*s", spec->letter, colons, "::");
		vec_push(&names, {spec->name, colons, NULL, option_code(command, spec)});
	}
	vec_push(&names, {0});

	for (int code;
	     (code = getopt_long(argc, argv, buffer_string(&letters), names.at, NULL)) != -1;) {
		if (code == ':')
			return error_usage("%s needs a value", argv[optind - 1]);
		if (code == '?' && optopt && !starts_with(argv[optind - 1], "--"))
			return error_usage("%s has no option -%c", command->name, optopt);
		if (code == '?')
			return no_such_option(command, argv[optind - 1]);
		*wants_help |= code == 'h';
		for (const struct option_spec *spec = command->options; spec->name; spec++)
			if (option_code(command, spec) == code)
				store(spec, options);
	}
	return NULL;
}

/*
 * A file of ours must not become a standard stream. What stands in can be neither read nor written,
 * and a command that is run finds the stream closed again.
 */
static void fill_closed_streams(void)
{
	int fd;
	do
		fd = open("/", O_PATH | O_CLOEXEC);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

static struct error *run(const struct command *command, struct invocation *invocation)
{
	fill_closed_streams();
	/* What is recorded must inherit none of this, and a recording notes its troubles. */
	if (command->runs_operands)
		return command->run(invocation);
	signal(SIGXFSZ, SIG_IGN);
	file_allow_many();
	AUTO(error_destroy) struct error *error = command->run(invocation);
	TRY(file_take_trouble());
	return TAKE(error);
}

static struct error *parse_and_run(const struct command *command, int argc, char **argv,
                                   void *options, struct invocation *invocation)
{
	bool wants_help = false;
	TRY(parse(command, argc, argv, options, &wants_help));
	invocation->options = options;
	invocation->operands = argv + optind;
	invocation->operand_count = argc - optind;
	if (wants_help)
		print_help(command);
	else
		TRY(run(command, invocation));
	return cli_flush();
}

int cli_run(const struct command *command, int argc, char **argv)
{
	if (command->failure_status)
		mem_set_failure_status(command->failure_status);
	AUTO(free) char *options = mem_zeroed(1, command->options_size);
	struct invocation invocation = {0};
	struct error *error = parse_and_run(command, argc, argv, options, &invocation);
	for (const struct option_spec *spec = command->options; spec->name; spec++)
		if (spec->kind == OPTION_LIST)
			vec_deinit((string_vec *)(void *)(options + spec->offset));
	if (!error)
		return invocation.status;

	int status = invocation.status ? invocation.status : command->failure_status;
	if (!status)
		status = error->usage ? EXIT_USAGE : EXIT_FAILURE;
	if (error->usage && !error->hint)
		error = error_hint(error, "see 'truprof %s --help'", command->name);
	cli_report(error);
	return status;
}
