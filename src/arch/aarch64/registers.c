#include "arch/registers.h"

#include <elf.h>

static const uint8_t from_perf[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                    11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                    22, 23, 24, 25, 26, 27, 28, 29, 30, 31, PC_REGISTER};

static enum call_kind ends_with_call(struct bytes code)
{
	struct cursor in = cursor_over(code, false);
	cursor_seek(&in, code.size - 4);
	uint32_t word = cursor_u32(&in);
	bool branch_and_link = (word & 0xfc000000) == 0x94000000;
	bool through_register = (word & 0xfefff000) == 0xd63f0000; /* authenticated or not */
	return branch_and_link ? CALL_DIRECT : through_register ? CALL_INDIRECT : CALL_NONE;
}

/*
 * mov x8, #139; svc #0, which the vdso does not describe. The stack pointer is then at a siginfo_t
 * and a ucontext_t. The link register may be live, so x0 is given up to hold the program counter.
 */
static const uint8_t rt_sigreturn[] = {0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4};
static const uint8_t in_context[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                     11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                     22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 0};
static const struct signal_return signal_return = {
        {rt_sigreturn, sizeof(rt_sigreturn)}, 312, {in_context, sizeof(in_context)}};

const struct register_layout aarch64_registers = {
        .machine = EM_AARCH64,
        .word_size = 8,
        .stack_pointer = 31,
        .frame_pointer = 29,
        .link_register = 30,
        .return_register = 30,
        .haskell_stack = NO_REGISTER,
        .goroutine = NO_REGISTER,
        .call_arguments = {0, 1, 2, 3, 4, 5},
        .preserved = 0x7ff << 19,
        /* A process gets addresses above 48 bits only by asking for them. */
        .address_mask = (UINT64_C(1) << 48) - 1,
        .perf_mask = (UINT64_C(1) << sizeof(from_perf)) - 1,
        .from_perf = from_perf,
        .perf_count = sizeof(from_perf),
        .ends_with_call = ends_with_call,
        .effect = aarch64_effect,
        .signal_return = &signal_return,
};
