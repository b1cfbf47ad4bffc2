#include "arch/registers.h"

#include <elf.h>

/* perf's order is ax, bx, cx, dx, si, di, bp, sp, ip, flags, six segment registers, r8 to r15. */
enum { PERF_MASK = 0xff01ff };
#define SEGMENTS NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER, NO_REGISTER
static const uint8_t from_perf_64[] = {0,        3, 2, 1,  4,  5,  6,  7,  PC_REGISTER, NO_REGISTER,
                                       SEGMENTS, 8, 9, 10, 11, 12, 13, 14, 15};
static const uint8_t from_perf_32[] = {0, 3, 1, 2, 6, 7, 5, 4, PC_REGISTER};

enum { CALL_RELATIVE = 0xe8, CALL_RELATIVE_SIZE = 5, GROUP_5 = 0xff, GROUP_5_CALL = 2 };

static size_t indirect_call_size(const uint8_t *code, size_t size)
{
	unsigned mode = code[1] >> 6, memory = code[1] & 7;
	if (code[0] != GROUP_5 || (code[1] >> 3 & 7) != GROUP_5_CALL)
		return 0;
	if (mode == 3)
		return 2;
	bool has_index = memory == 4;
	unsigned base = has_index && size > 2 ? code[2] & 7 : memory;
	return 2 + has_index + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

static enum call_kind ends_with_call(struct bytes code)
{
	for (size_t size = 2; size <= code.size; size++)
		if (indirect_call_size(code.at + code.size - size, size) == size)
			return CALL_INDIRECT;
	bool direct = code.size >= CALL_RELATIVE_SIZE &&
	              code.at[code.size - CALL_RELATIVE_SIZE] == CALL_RELATIVE;
	return direct ? CALL_DIRECT : CALL_NONE;
}

/* mov $15,%rax; syscall. The stack pointer is then at a ucontext_t. */
static const uint8_t rt_sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
static const uint8_t in_context[] = {8, 9, 10, 11, 12, 13, 14, 15, 5, 4, 6, 3, 1, 0, 2, 7, 16};
static const struct signal_return signal_return = {
        {rt_sigreturn, sizeof(rt_sigreturn)}, 40, {in_context, sizeof(in_context)}};

const struct register_layout x86_64_registers = {
        .machine = EM_X86_64,
        .word_size = 8,
        .stack_pointer = 7,
        .frame_pointer = 6,
        .link_register = NO_REGISTER,
        .return_register = 16,
        .haskell_stack = 6,
        .goroutine = 14,
        .call_arguments = {5, 4, 1, 10, 8, 9},
        .preserved = 1 << 3 | 1 << 6 | 0xf << 12,
        .address_mask = UINT64_MAX,
        .perf_mask = PERF_MASK,
        .from_perf = from_perf_64,
        .perf_count = sizeof(from_perf_64),
        .ends_with_call = ends_with_call,
        .effect = x86_64_effect,
        .signal_return = &signal_return,
};

const struct register_layout i386_registers = {
        .machine = EM_386,
        .word_size = 4,
        .stack_pointer = 4,
        .frame_pointer = 5,
        .link_register = NO_REGISTER,
        .return_register = 8,
        .haskell_stack = NO_REGISTER,
        .goroutine = NO_REGISTER,
        .call_arguments = {3, 1, 2, 6, 7, 5},
        .preserved = 1 << 3 | 7 << 5,
        .address_mask = UINT32_MAX,
        .perf_mask = PERF_MASK,
        .from_perf = from_perf_32,
        .perf_count = sizeof(from_perf_32),
        .ends_with_call = ends_with_call,
        .effect = i386_effect,
};
