/* Runs the program that encodes a line table's rows. */
#pragma once

#include "binary/dwarf/file.h"
#include "binary/dwarf/spans.h"

struct dw_line_program {
	struct cursor code;
	struct bytes operand_counts; /* of the standard opcodes, from 1 */
	uint8_t instruction_size, line_range, opcode_base;
	int8_t line_base;
};

struct dw_row {
	uint64_t address;
	uint32_t file, line;
};

struct dw_rows {
	const struct dw_row *at;
	/** Each owner is a pair_key of the sequence's first row and its number of rows. */
	struct dw_spans sequences;
};

/** Keeps only the rows of live code at which the file or the line changes. */
struct dw_rows dw_line_program_run(struct dw_file *file, const struct dw_line_program *program);
/** The row in force at `address`, or NULL. */
const struct dw_row *dw_rows_find(const struct dw_rows *rows, uint64_t address);
