#include "cli/command.h"

#define ROW(name) extern const struct command name;
#include "commands.inc"
#undef ROW

const struct command *const cli_commands[] = {
#define ROW(name) &name,
#include "commands.inc"
        NULL,
};
