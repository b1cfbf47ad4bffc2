#include "cli/generate/generate.h"

static struct error *run(struct invocation *invocation)
{
	static const char *const names[] = {"man", "bash", "zsh", "fish", NULL};
	static void (*const generators[])(FILE *) = {
	        generate_man_page,
	        generate_bash_completion,
	        generate_zsh_completion,
	        generate_fish_completion,
	};
	if (invocation->operand_count != 1)
		return error_usage("generate needs one of man, bash, zsh and fish");
	int choice;
	TRY(cli_choose("what to generate", invocation->operands[0], names, &choice));
	generators[choice](stdout);
	return NULL;
}

static const struct option_spec option_specs[] = {{0}};

const struct command cmd_generate = {
        .name = "generate",
        .summary = "Print the man page, or the completions for a shell",
        .usage = "man|bash|zsh|fish",
        .examples = "  truprof generate man | man -l -\n"
                    "  source <(truprof generate bash)\n",
        .options = option_specs,
        .run = run,
};
