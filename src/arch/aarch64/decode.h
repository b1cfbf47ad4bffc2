/* AArch64 instructions. */
#pragma once

#include "arch/instruction.h"

extern const struct instruction_set aarch64_instructions;
