#include "arch/instruction.h"

#include <elf.h>

#include "arch/aarch64/decode.h"
#include "arch/x86_64/decode.h"

const struct instruction_set *instruction_set_for(uint16_t machine)
{
	switch (machine) {
	case EM_X86_64:
		return &x86_64_instructions;
	case EM_386:
		return &x86_32_instructions;
	case EM_AARCH64:
		return &aarch64_instructions;
	default:
		return NULL;
	}
}

uint64_t instruction_address(uint16_t machine, uint64_t value)
{
	return machine == EM_ARM || machine == EM_MIPS ? value & ~UINT64_C(1) : value;
}

uint64_t jump_table_read(struct cursor *in, const struct jump_table *table)
{
	uint64_t entry = cursor_uint(in, table->entry_size);
	uint64_t sign = table->is_signed ? UINT64_C(1) << (8 * MAX(table->entry_size, 1) - 1) : 0;
	return table->base + (((entry ^ sign) - sign) << table->shift);
}
