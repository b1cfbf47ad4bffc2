/* Totals for profiles that have arcs and no stacks. For table.c. */
#pragma once

#include "analysis/table.h"

/**
 * Sets the total and the cycle of each row. Measured arcs give exact totals outside cycles, and
 * upper bounds within them. Otherwise a callee's cost is shared out in proportion to calls, a
 * cycle is one callee, and the arcs within it have no total.
 */
void propagate_totals(struct table *table);
