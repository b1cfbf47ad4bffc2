/* x86 instructions as text, by Zydis. */
#pragma once

#include "arch/disassembler.h"

struct disassembler *x86_disassembler_create(bool wide, bool intel);
