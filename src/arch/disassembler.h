/* Instructions as text. A disassembler belongs to one thread. */
#pragma once

#include "arch/instruction.h"
#include "base/error.h"

enum { INSTRUCTION_TEXT_SIZE = 256 };

struct disassembler {
	/** Spells the first instruction of `run`, with absolute addresses. False if it cannot. */
	bool (*spell)(struct disassembler *self, struct code_run run,
	              char text[INSTRUCTION_TEXT_SIZE]);
	void (*destroy)(struct disassembler *self);
};

/** For an ELF e_machine. `intel` chooses Intel's syntax over AT&T's on x86. */
MUST_USE struct error *disassembler_create(uint16_t machine, bool intel, struct disassembler **ret);
