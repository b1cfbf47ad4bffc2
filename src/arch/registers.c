#include "arch/registers.h"

#include <elf.h>

const struct register_layout *register_layout_for(uint16_t machine, size_t word_size)
{
	if (machine == EM_X86_64 || machine == EM_386)
		return word_size == 8 ? &x86_64_registers : &i386_registers;
	return machine == EM_AARCH64 && word_size == 8 ? &aarch64_registers : NULL;
}

uint16_t host_machine(void)
{
#if defined(__x86_64__)
	return EM_X86_64;
#elif defined(__aarch64__)
	return EM_AARCH64;
#else
	return EM_NONE;
#endif
}

void registers_from_perf(const struct register_layout *layout, uint64_t mask, struct cursor *in,
                         struct registers *ret)
{
	ret->pc = ret->known = 0;
	for (; mask; mask &= mask - 1) {
		size_t perf_number = __builtin_ctzll(mask);
		uint64_t value = cursor_u64(in);
		if (!layout || perf_number >= layout->perf_count)
			continue;
		if (layout->word_size == 4)
			value = (uint32_t)value;
		if (layout->from_perf[perf_number] == PC_REGISTER)
			ret->pc = value;
		else if (layout->from_perf[perf_number] != NO_REGISTER)
			register_set(ret, layout->from_perf[perf_number], value);
	}
}
