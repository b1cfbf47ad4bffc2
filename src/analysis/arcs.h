/* Who calls whom, from stacks and from counters. For table.c. */
#pragma once

#include "analysis/table.h"

/** Fills the table's arcs, in no order, with all that was measured. */
void arcs_collect(struct table *table);

/** The function that made the call, which is an inlined one where stacks would say so. */
uint32_t arc_caller(const struct groups *groups, const struct profile_arc *arc);
