/* x86 instructions, in 64-bit and 32-bit code. */
#pragma once

#include "arch/instruction.h"

extern const struct instruction_set x86_64_instructions, x86_32_instructions;
