/* Disassembles a function, stepping over the data within it. */
#pragma once

#include "analysis/listing/program.h"

struct code_row {
	struct listing_instruction shown; /* with no cost, target, frame or loop */
	struct instruction decoded;
};
typedef VEC(struct code_row) code_vec;

/** Appends the function's rows, in order of address. Their texts go in `arena`. */
void code_disassemble(struct program *program, const struct function *function, struct arena *arena,
                      code_vec *rows);
