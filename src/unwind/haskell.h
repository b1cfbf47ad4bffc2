/*
 * Haskell from GHC keeps its frames on a stack of its own, in chunks on the heap. Each frame starts
 * with the address of a return point, whose info table gives the frame's size.
 */
#pragma once

#include "unwind/inferred.h"
#include "unwind/walk.h"

/** For an address in a binary of GHC's that .eh_frame does not cover; NULL if it is not Haskell. */
const struct unwind_rule *haskell_rule_in_code(const struct inference *inference, uint64_t address,
                                               enum pc_kind kind);
/** For the first word of a supposed frame; NULL if it is not one. */
const struct unwind_rule *haskell_rule_of_frame(const struct inference *inference,
                                                uint64_t address);

/**
 * Appends the callers of the code that `rule` is for, to the end of the Haskell thread's stack.
 * WALK_ROOT then leaves the registers as the scheduler's, or with a program counter of 0.
 */
enum walk_end haskell_walk(struct walk *walk, const struct unwind_rule *rule, id_vec *locations);
