/*
 * A command is a file cli/cmd_NAME.c that defines `const struct command cmd_NAME`; the build lists
 * them. Its table of options drives parsing, help, the man page and the shells' completions.
 */
#pragma once

#include "base/error.h"
#include "base/vec.h"

enum { EXIT_USAGE = 2, DEFAULT_ROWS = 40 };

#define DEFAULT_PROFILE "profile.tp"

enum option_kind {
	OPTION_FLAG, /* sets a bool */
	OPTION_TEXT, /* sets a const char * */
	OPTION_LIST, /* appends to a string_vec */
};

struct option_spec {
	const char *name;
	char letter; /* or 0 */
	enum option_kind kind;
	size_t offset;          /* of its field in the command's options */
	const char *value_name; /* for the help; NULL for a flag */
	const char *help;
	const char *const *choices; /* the values that a shell offers, ending with NULL; or NULL */
	bool value_optional; /* in a list: it counts only if attached, and is otherwise NULL */
};

struct invocation {
	const void *options; /* the command's own struct, zeroed and then filled in */
	char **operands;     /* ends with NULL */
	size_t operand_count;
	int status; /* the exit status; left at 0 after an error, it follows from the error */
};

struct command {
	const char *name;
	const char *summary;
	const char *usage;                 /* what follows the name */
	const char *examples;              /* lines that end with a newline */
	const struct option_spec *options; /* ends with a zeroed row */
	size_t options_size;
	/** Its operands are a command line, so options end at the first operand. */
	bool runs_operands;
	/** The exit status when truprof fails, if not the usual ones. */
	int failure_status;
	struct error *(*run)(struct invocation *invocation);
};

/** Every command, in alphabetical order; ends with NULL. */
extern const struct command *const cli_commands[];

/** Prints "truprof: " and a line on standard error; names in it stay text. */
PRINTF(1, 2) void cli_message(const char *format, ...);

/** Reports any failure to write standard output so far. */
MUST_USE struct error *cli_flush(void);

/** The index of `value` among `choices`, which end with NULL; 0 if the option was not given. */
MUST_USE struct error *cli_choose(const char *option, const char *value, const char *const *choices,
                                  int *ret);
/** Leaves *ret alone if the option was not given. */
MUST_USE struct error *cli_number(const char *option, const char *value, double lowest,
                                  double highest, double *ret);
/** A most of something, where 0 stands for no limit. */
MUST_USE struct error *cli_limit(const char *option, const char *value, size_t usual, size_t *ret);

/** Parses the arguments after the command's name (argv[0]) and runs it. Gives the exit status. */
int cli_run(const struct command *command, int argc, char **argv);
/** Prints and frees the error. */
void cli_report(struct error *error);
