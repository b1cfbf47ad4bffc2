/* The DWARF expressions that occur in unwind rules. */
#pragma once

#include "arch/registers.h"
#include "unwind/memory.h"

struct expression_input {
	const struct register_layout *layout;
	const struct registers *registers;
	struct thread_memory *memory;
	uint8_t pc_register; /* the number by which an expression asks for the program counter */
};

/** `initial`, unless NULL, is on the stack at the start. */
bool expression_evaluate(struct bytes code, const struct expression_input *input,
                         const uint64_t *initial, uint64_t *ret);
