/* Files that describe the command line, made from the commands' own tables so that they agree. */
#pragma once

#include <stdio.h>

#include "cli/command.h"

void generate_man_page(FILE *out);
void generate_bash_completion(FILE *out);
void generate_zsh_completion(FILE *out);
void generate_fish_completion(FILE *out);
