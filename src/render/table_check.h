/* Writes the findings of `symbols --check`. */
#pragma once

#include <stdio.h>

#include "codemap/names/names.h"
#include "codemap/table/check.h"

void table_check_write_text(FILE *out, const struct table_check *check, struct names *names);
void table_check_write_json(FILE *out, const struct table_check *check, struct names *names);
