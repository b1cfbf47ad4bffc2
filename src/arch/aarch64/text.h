/* aarch64 instructions as text, by Capstone. */
#pragma once

#include "arch/disassembler.h"

MUST_USE struct error *aarch64_disassembler_create(struct disassembler **ret);
