/* Writes a binary's functions, for `symbols`. */
#pragma once

#include <stdio.h>

#include "codemap/resolver.h"

void function_list_text(FILE *out, struct resolver *resolver, const function_vec *functions);
void function_list_json(FILE *out, struct resolver *resolver, const function_vec *functions);
