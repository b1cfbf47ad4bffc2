#include "arch/disassembler.h"

#include <elf.h>

#include "arch/aarch64/text.h"
#include "arch/x86_64/text.h"

struct error *disassembler_create(uint16_t machine, bool intel, struct disassembler **ret)
{
	if (machine == EM_AARCH64)
		return aarch64_disassembler_create(ret);
	if (machine != EM_X86_64 && machine != EM_386)
		return error_new("only x86 and aarch64 code can be disassembled");
	*ret = x86_disassembler_create(machine == EM_X86_64, intel);
	return NULL;
}
