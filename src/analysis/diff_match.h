/* Pairs the functions of different builds. For diff.c. */
#pragma once

#include "analysis/diff.h"

/** From the runs' groups, adds the rows with their names, and fills each `row_of_group`. */
void diff_match(struct diff *diff);
