/* Mnemonics as compilers and objdump spell them, where Zydis follows Intel's manual. */
#pragma once

#include <Zydis/Zydis.h>
#include <stdbool.h>

enum { MNEMONIC_SIZE = 32 };

void x86_mnemonic(const ZydisDecodedInstruction *x86, const ZydisDecodedOperand *operands,
                  bool intel, char name[MNEMONIC_SIZE]);
