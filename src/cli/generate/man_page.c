#include "cli/generate/generate.h"

static const char opening[] =
        ".TH TRUPROF 1 \"\" \"truprof " TRUPROF_VERSION "\" \"User Commands\"\n"
        ".SH NAME\n"
        "truprof \\- CPU profiler for native programs\n"
        ".SH SYNOPSIS\n"
        "\\fBtruprof\\fR [\\fIoptions\\fR] \\fB\\-\\-\\fR \\fICOMMAND\\fR...\n"
        ".br\n"
        "\\fBtruprof\\fR \\fISUBCOMMAND\\fR [\\fIarguments\\fR]\n"
        ".SH DESCRIPTION\n"
        "truprof profiles unmodified programs, stripped ones too.\n"
        "It gives each sample and each call to the function that really ran,\n"
        "and says what it cannot know.\n"
        ".PP\n"
        "The first form is short for \\fBtruprof record\\fR.\n"
        "Commands that read a profile also read other profilers' files,\n"
        "and tell the format from the content.\n"
        "A file named \\fB\\-\\fR is standard input or output.\n"
        ".SH SUBCOMMANDS\n";

static const char closing[] =
        ".SH EXIT STATUS\n"
        "\\fBrecord\\fR ends as the command did, with 128 + N after signal N.\n"
        "Its own failure is 125; 126 and 127 mean that the command could not be run or found.\n"
        ".PP\n"
        "Elsewhere, 0 is success, 1 a failure or a finding of a check, and 2 wrong usage.\n"
        ".SH FILES\n"
        ".TP\n"
        ".I " DEFAULT_PROFILE "\n"
        "The profile that is written and read where none is named.\n"
        ".SH SEE ALSO\n"
        ".BR gprof (1),\n"
        ".BR perf (1)\n";

/* Options and examples must survive being pasted into a shell, so typography is turned off. */
static void put_text(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		if (*at == '.' && (at == text || at[-1] == '\n'))
			fputs("\\&", out);
		if (*at == '\\')
			fputs("\\e", out);
		else if (*at == '-')
			fputs("\\-", out);
		else if (*at == '\'')
			fputs("\\(aq", out);
		else
			fputc(*at, out);
	}
}

static void put_between(FILE *out, const char *before, const char *text, const char *after)
{
	fputs(before, out);
	put_text(out, text);
	fputs(after, out);
}

static void put_option(FILE *out, const struct option_spec *spec)
{
	fputs(".TP\n", out);
	if (spec->letter)
		fprintf(out, "\\fB\\-%c\\fR, ", spec->letter);
	put_between(out, "\\fB\\-\\-", spec->name, "\\fR");
	if (spec->value_optional)
		put_between(out, "[=\\fI", spec->value_name, "\\fR]");
	else if (spec->value_name)
		put_between(out, " \\fI", spec->value_name, "\\fR");
	put_between(out, "\n", spec->help, "\n");
}

void generate_man_page(FILE *out)
{
	fputs(opening, out);
	for (size_t i = 0; cli_commands[i]; i++) {
		const struct command *command = cli_commands[i];
		fprintf(out, ".SS truprof %s", command->name);
		put_between(out, " ", command->usage, "\n");
		put_between(out, "", command->summary, ".\n");
		for (const struct option_spec *spec = command->options; spec->name; spec++)
			put_option(out, spec);
		if (command->examples)
			put_between(out, ".PP\nExamples:\n.EX\n", command->examples, ".EE\n");
	}
	fputs(closing, out);
}
