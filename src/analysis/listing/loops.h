/* The loops of a listing, from its control flow: a jump backwards alone does not make one. */
#pragma once

#include "analysis/listing.h"
#include "arch/instruction.h"

/** Fills in the loops and each instruction's `loop`. `decoded` runs parallel to the instructions.
 */
void loops_find(struct listing *listing, const struct instruction *decoded);
/** The loop that costs most apart from the loops within it; NO_ID if none has a cost. */
uint32_t loops_hottest(const struct listing *listing);
