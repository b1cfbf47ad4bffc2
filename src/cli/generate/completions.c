/*
 * Each shell offers the subcommands, their options, an option's listed values or else files, and
 * after "--" a command line of its own.
 */
#include "cli/generate/generate.h"

static void put_choices(FILE *out, const struct option_spec *spec)
{
	for (size_t i = 0; spec->choices && spec->choices[i]; i++)
		fprintf(out, "%s%s", i ? " " : "", spec->choices[i]);
}

/* Text inside single quotes, with a backslash before each character of `special`. */
static void put_quoted(FILE *out, const char *text, const char *special)
{
	for (; *text; text++) {
		if (strchr(special, *text))
			fputc('\\', out);
		if (*text == '\'')
			fputs("'\\''", out);
		else
			fputc(*text, out);
	}
}

static void put_bash_command(FILE *out, const struct command *command)
{
	fprintf(out, "\t%s:*) [[ $word == -* ]] && offers='--help", command->name);
	for (const struct option_spec *spec = command->options; spec->name; spec++)
		fprintf(out, " --%s", spec->name);
	fputs("' ;;\n", out);
}

static void put_bash_value(FILE *out, const struct command *command, const struct option_spec *spec)
{
	fprintf(out, "\t%s:--%s", command->name, spec->name);
	if (spec->letter)
		fprintf(out, " | %s:-%c", command->name, spec->letter);
	fputs(") offers='", out);
	put_choices(out, spec);
	fputs("' ;;\n", out);
}

void generate_bash_completion(FILE *out)
{
	fputs("_truprof() {\n"
	      "\tlocal word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
	      "\tlocal command=${COMP_WORDS[1]} offers= i\n"
	      "\tCOMPREPLY=()\n"
	      "\tfor ((i = 1; i < COMP_CWORD; i++)); do\n"
	      "\t\t[[ ${COMP_WORDS[i]} == -- ]] || continue\n"
	      "\t\tdeclare -F _command_offset >/dev/null && _command_offset $((i + 1))\n"
	      "\t\treturn 0\n"
	      "\tdone\n"
	      "\t[[ $word == = ]] && word=\n"
	      "\t[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
	      "\t((COMP_CWORD == 1)) && command=\n"
	      "\t[[ ${COMP_WORDS[1]} == -* ]] && command=record\n"
	      "\tcase $command:$previous in\n"
	      "\t:*) offers='",
	      out);
	for (size_t i = 0; cli_commands[i]; i++)
		fprintf(out, "%s%s", i ? " " : "", cli_commands[i]->name);
	fputs("' ;;\n", out);
	for (size_t i = 0; cli_commands[i]; i++) {
		for (const struct option_spec *spec = cli_commands[i]->options; spec->name; spec++)
			if (spec->choices)
				put_bash_value(out, cli_commands[i], spec);
		put_bash_command(out, cli_commands[i]);
	}
	fputs("\tesac\n"
	      "\tmapfile -t COMPREPLY < <(compgen -W \"$offers\" -- \"$word\")\n"
	      "}\n"
	      "complete -o default -F _truprof truprof\n",
	      out);
}

static void put_zsh_option(FILE *out, const struct option_spec *spec)
{
	const char *repeats = spec->kind == OPTION_LIST ? "\\*" : "";
	bool has_value = spec->kind != OPTION_FLAG;
	/* These say where the value may stand: an optional one only in the option's own word. */
	const char *after_letter = spec->value_optional ? "-" : has_value ? "+" : "";
	const char *after_name = spec->value_optional ? "=-" : has_value ? "=" : "";
	if (spec->letter)
		fprintf(out, "\t\t%s{-%c%s,--%s%s}'[", repeats, spec->letter, after_letter,
		        spec->name, after_name);
	else
		fprintf(out, "\t\t%s'--%s%s[", repeats, spec->name, after_name);
	put_quoted(out, spec->help, "[]:\\");
	fputs(has_value ? "]:" : "]", out);
	if (has_value) {
		put_quoted(out, spec->value_name, ":");
		fputs(spec->choices ? ":(" : ":_files", out);
		put_choices(out, spec);
	}
	fputs(spec->choices ? ")' \\\n" : "' \\\n", out);
}

void generate_zsh_completion(FILE *out)
{
	fputs("#compdef truprof\n\nlocal -a subcommands=(\n", out);
	for (size_t i = 0; cli_commands[i]; i++) {
		fprintf(out, "\t'%s:", cli_commands[i]->name);
		put_quoted(out, cli_commands[i]->summary, "");
		fputs("'\n", out);
	}
	fputs(")\n"
	      "local command=record\n"
	      "if [[ $words[2] != -* ]]; then\n"
	      "\tif ((CURRENT == 2)); then\n"
	      "\t\t_describe subcommand subcommands\n"
	      "\t\treturn\n"
	      "\tfi\n"
	      "\tcommand=$words[2]\n"
	      "\tshift words\n"
	      "\t((CURRENT--))\n"
	      "fi\n"
	      "case $command in\n",
	      out);
	for (size_t i = 0; cli_commands[i]; i++) {
		const struct command *command = cli_commands[i];
		fprintf(out, "%s)\n\t_arguments -s -S '--help[show the help]' \\\n", command->name);
		for (const struct option_spec *spec = command->options; spec->name; spec++)
			put_zsh_option(out, spec);
		fprintf(out, "\t\t'%s' ;;\n",
		        command->runs_operands ? "(-)*:::command:_normal" : "*:file:_files");
	}
	fputs("esac\n", out);
}

static void put_fish_option(FILE *out, const struct command *command,
                            const struct option_spec *spec)
{
	fprintf(out, "complete -c truprof -n '__truprof_runs %s' -l %s", command->name, spec->name);
	if (spec->letter)
		fprintf(out, " -s %c", spec->letter);
	if (spec->choices) {
		fputs(" -x -a '", out);
		put_choices(out, spec);
		fputc('\'', out);
	} else if (spec->kind != OPTION_FLAG && !spec->value_optional) {
		fputs(" -r", out);
	}
	fputs(" -d '", out);
	put_quoted(out, spec->help, "\\");
	fputs("'\n", out);
}

void generate_fish_completion(FILE *out)
{
	fputs("function __truprof_runs\n"
	      "\tset -l words (commandline -opc) (commandline -ct)\n"
	      "\tcontains -- -- $words[1..-2]; and return 1\n"
	      "\tstring match -q -- '-*' $words[2]; and set words[2] record\n"
	      "\ttest \"$words[2]\" = $argv[1]\n"
	      "end\n"
	      "function __truprof_profiled_line\n"
	      "\tset -l words (commandline -opc)\n"
	      "\tset -l at (contains -i -- -- $words); or return\n"
	      "\tset -e words[1..$at]\n"
	      "\tcomplete -C (string join -- ' ' (string escape -- $words) (commandline -ct))\n"
	      "end\n"
	      "complete -c truprof -a '(__truprof_profiled_line)'\n"
	      "complete -c truprof -s h -l help -d 'show the help'\n",
	      out);
	for (size_t i = 0; cli_commands[i]; i++) {
		const struct command *command = cli_commands[i];
		fprintf(out, "complete -c truprof -f -n __fish_is_first_arg -a %s -d '",
		        command->name);
		put_quoted(out, command->summary, "\\");
		fputs("'\n", out);
		for (const struct option_spec *spec = command->options; spec->name; spec++)
			put_fish_option(out, command, spec);
	}
}
