/* What the unwinder and the samplers need to know of an architecture's registers. */
#pragma once

#include "base/cursor.h"

enum { REGISTER_LIMIT = 32, NO_REGISTER = 0xff, PC_REGISTER = 0xfe, LONGEST_CALL = 8 };

/** Registers go by their DWARF numbers. */
struct registers {
	uint64_t pc;
	uint32_t known; /* a bit for each of `value` */
	uint64_t value[REGISTER_LIMIT];
};

struct register_layout {
	uint16_t machine; /* an EM_ value */
	uint8_t word_size;
	uint8_t stack_pointer, frame_pointer;
	uint8_t link_register;    /* NO_REGISTER where a call pushes its return address */
	uint64_t address_mask;    /* clears the signature of a signed return address */
	uint64_t perf_mask;       /* the registers to ask perf_event for */
	const uint8_t *from_perf; /* for each of perf's numbers: ours, PC_REGISTER or NO_REGISTER */
	size_t perf_count;
	/** Whether `code`, at most LONGEST_CALL bytes, may end with a call instruction. */
	bool (*ends_with_call)(struct bytes code);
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
