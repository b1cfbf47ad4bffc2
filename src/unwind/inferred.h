/* Rules for code that has no unwind table, from reading the code itself. */
#pragma once

#include "codemap/codemap.h"
#include "unwind/emulator.h"
#include "unwind/rule_store.h"

struct inference {
	const struct register_layout *layout;
	struct rule_store *store;
	const struct binary *binary; /* NULL for generated code */
};

/**
 * Reads on from `address` to a return. Without `through_calls` the answer is certain; with it, it
 * is wrong if a call does not return. NULL if there is no way within `code`.
 */
const struct unwind_rule *infer_from_return(const struct inference *inference, struct code_run code,
                                            uint64_t address, bool through_calls);
/** Reads a function from its entry. NULL if that does not lead to `address`. */
const struct unwind_rule *infer_from_entry(const struct inference *inference,
                                           const struct function *function, uint64_t address);
/** Takes it that the frame pointer points at the caller's, with the return address after it. */
const struct unwind_rule *infer_from_frame_pointer(const struct inference *inference);
/** NULL unless `code` is what a signal handler returns to. */
const struct unwind_rule *infer_signal_return(const struct inference *inference, struct bytes code);

/** The address by which a rule is asked for while the instruction's callee runs. */
static inline uint64_t within_call(const struct visit *visit)
{
	return visit->code.address + visit->code.bytes.size - 1;
}
