/* What the unwinder and the samplers need to know of an architecture's registers. */
#pragma once

#include "arch/effect.h"
#include "base/cursor.h"

enum { REGISTER_LIMIT = 32, NO_REGISTER = 0xff, PC_REGISTER = 0xfe, LONGEST_CALL = 8 };

/** Registers go by their DWARF numbers. */
struct registers {
	uint64_t pc;
	uint32_t known; /* a bit for each of `value` */
	uint64_t value[REGISTER_LIMIT];
};

enum call_kind { CALL_NONE, CALL_DIRECT, CALL_INDIRECT };

/** What a signal handler returns to, for C libraries that do not describe it. */
struct signal_return {
	struct bytes code;
	uint32_t offset;      /* of the interrupted registers, from the stack pointer */
	struct bytes numbers; /* of those registers, in their order there; the last gets the pc */
};

struct register_layout {
	uint16_t machine; /* an EM_ value */
	uint8_t word_size;
	uint8_t stack_pointer, frame_pointer;
	uint8_t link_register;   /* NO_REGISTER where a call pushes its return address */
	uint8_t return_register; /* where unwind rules put the return address */
	/** Where GHC keeps its stack pointer and Go its goroutine; NO_REGISTER if not supported. */
	uint8_t haskell_stack, goroutine;
	uint8_t call_arguments[6]; /* of a system call */
	uint32_t preserved;        /* a bit for each register that a callee must give back */
	uint64_t address_mask;     /* clears the signature of a signed return address */
	uint64_t perf_mask;        /* the registers to ask perf_event for */
	const uint8_t *from_perf; /* for each of perf's numbers: ours, PC_REGISTER or NO_REGISTER */
	size_t perf_count;
	/** The call instruction that `code`, at most LONGEST_CALL bytes, may end with. */
	enum call_kind (*ends_with_call)(struct bytes code);
	struct effect (*effect)(struct bytes code);
	const struct signal_return *signal_return; /* or NULL */
};

extern const struct register_layout x86_64_registers, i386_registers, aarch64_registers;

/** For code of `word_size` bytes that runs on `machine`; NULL if it cannot be unwound. */
const struct register_layout *register_layout_for(uint16_t machine, size_t word_size);
/** The EM_ value of the machine that truprof was built for. */
uint16_t host_machine(void);

/** Reads the registers of a perf_event sample, which has those of `mask`. */
void registers_from_perf(const struct register_layout *layout, uint64_t mask, struct cursor *in,
                         struct registers *ret);

static inline bool register_known(const struct registers *registers, unsigned number)
{
	return number < REGISTER_LIMIT && (registers->known >> number & 1);
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
	registers->value[number] = value;
	registers->known |= UINT32_C(1) << number;
}
