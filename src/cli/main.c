#include <locale.h>
#include <stdio.h>
#include <unistd.h>

#include "base/suggest.h"
#include "cli/command.h"

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; cli_commands[i]; i++)
		if (equal(cli_commands[i]->name, name))
			return cli_commands[i];
	return NULL;
}

static void print_overview(FILE *out)
{
	fputs("Usage: truprof [options] -- COMMAND...    profile a command\n"
	      "       truprof SUBCOMMAND [arguments]\n\nSubcommands:\n",
	      out);
	for (size_t i = 0; cli_commands[i]; i++)
		fprintf(out, "  %-9s %s\n", cli_commands[i]->name, cli_commands[i]->summary);
	fputs("\nExamples:\n"
	      "  truprof -- xz -9 -k big    profile a command, and save profile.tp\n"
	      "  truprof report --tree      show its call tree\n"
	      "  truprof view               explore it in a browser\n"
	      "\nSee 'truprof SUBCOMMAND --help' for its options.\n",
	      out);
}

static struct error *no_such_command(const char *name)
{
	struct suggestion suggestion = {.typed = name};
	for (size_t i = 0; cli_commands[i]; i++)
		suggestion_offer(&suggestion, cli_commands[i]->name);
	struct error *error = error_usage("there is no subcommand '%s'", name);
	if (access(name, R_OK) == 0 && access(name, X_OK) < 0)
		return error_hint(error, "to read that file, run 'truprof report %s'", name);
	if (suggestion.best)
		return error_hint(error, "did you mean '%s'? To profile it, run 'truprof -- %s'",
		                  suggestion.best, name);
	return error_hint(error, "to profile it, run 'truprof -- %s'; see also 'truprof --help'",
	                  name);
}

static int finish(void)
{
	struct error *error = cli_flush();
	if (!error)
		return EXIT_SUCCESS;
	cli_report(error);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	setlocale(LC_CTYPE, "");
	/* A cross toolchain's is called, for example, aarch64-linux-gnu-gprof. */
	if (argc > 0 && (equal(path_name(argv[0]), "gprof") || ends_with(argv[0], "-gprof")))
		return cli_run(find_command("gprof"), argc, argv);
	if (argc < 2) {
		print_overview(stderr);
		return EXIT_USAGE;
	}
	if (argc == 3 && equal(argv[1], "help") && find_command(argv[2]))
		return cli_run(find_command(argv[2]), 2, (char *[]){argv[2], "--help", NULL});
	if (equal(argv[1], "--help") || equal(argv[1], "-h") || equal(argv[1], "help")) {
		print_overview(stdout);
		return finish();
	}
	if (equal(argv[1], "--version")) {
		puts("truprof " TRUPROF_VERSION);
		return finish();
	}
	if (argv[1][0] == '-')
		return cli_run(find_command("record"), argc, argv);
	const struct command *command = find_command(argv[1]);
	if (command)
		return cli_run(command, argc - 1, argv + 1);
	cli_report(no_such_command(argv[1]));
	return EXIT_USAGE;
}
