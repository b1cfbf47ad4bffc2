/* Machine instructions, as far as control flow needs them. Stateless: safe from any thread. */
#pragma once

#include "base/cursor.h"
#include "base/vec.h"

enum control {
	CONTROL_NEXT,   /* goes on to the next instruction */
	CONTROL_CALL,   /* usually comes back to the next */
	CONTROL_BRANCH, /* goes to its target or to the next */
	CONTROL_JUMP,
	CONTROL_RETURN,
	CONTROL_TRAP,
};

/** The `stack_growth` of an instruction that sets the stack pointer to a computed value. */
#define STACK_UNKNOWN INT32_MIN

struct instruction {
	uint64_t target;      /* of a direct call, branch or jump */
	uint64_t reference;   /* a constant that it puts in a register, if it may be an address */
	int32_t stack_growth; /* bytes that it pushes; negative if it pops. 0 for a call */
	uint8_t size;
	uint8_t control;   /* enum control */
	bool indirect;     /* a call or jump with no `target` */
	bool through_slot; /* an indirect one that reads its target from memory, with no index */
	bool relative;     /* `reference` comes from the program counter, so it is an address */
	bool padding;      /* of a kind that fills the room between functions */
	bool unlikely;     /* valid, but not from a compiler: a sign that data is being decoded */
	bool overwrites_saved; /* a move to a register that a function must save first */
};

/** Consecutive instructions that end with the one asked about. */
struct code_run {
	struct bytes bytes;
	uint64_t address;
};

/** Entry i leads to `base` + (the entry << `shift`). */
struct jump_table {
	uint64_t address, base;
	uint64_t count; /* 0 if the code does not check the index */
	uint8_t entry_size, shift;
	bool is_signed;
};

/** An address that some bytes would refer to, if an instruction started there. */
struct guess {
	uint64_t target;
	enum control control; /* a call or a far jump; CONTROL_NEXT if it is put in a register */
};
typedef VEC(struct guess) guess_vec;

/** Reads one entry of the table, and gives the address that it leads to. */
uint64_t jump_table_read(struct cursor *in, const struct jump_table *table);

struct instruction_set {
	uint8_t alignment;    /* of instructions */
	uint8_t call_growth;  /* bytes that a call pushes */
	uint32_t ifunc_reloc; /* the type of relocation whose value a resolver function gives */

	/** False if `code`, which lies at `address`, does not start with a whole, valid one. */
	bool (*decode)(struct bytes code, uint64_t address, struct instruction *ret);
	/** Where an indirect jump loads its target from, or 0. `got` is DT_PLTGOT. */
	uint64_t (*jump_slot)(struct code_run run, uint64_t got);
	/** The table that an indirect jump dispatches on. */
	bool (*jump_table)(struct code_run run, struct jump_table *ret);
	/** Appends the guesses that lie from `low` up to `high`, much faster than decoding would.
	 */
	void (*guess_references)(struct code_run run, uint64_t low, uint64_t high,
	                         guess_vec *guesses);
};

/** For an ELF e_machine; NULL if its instructions cannot be decoded. */
const struct instruction_set *instruction_set_for(uint16_t machine);

/** The address of the code that a function symbol's value stands for: some hold a mode bit. */
uint64_t instruction_address(uint16_t machine, uint64_t value);

static inline bool instruction_falls_through(const struct instruction *instruction)
{
	return instruction->control <= CONTROL_BRANCH;
}

/** Whether it is a branch or jump with a `target`. */
static inline bool instruction_jumps(const struct instruction *instruction)
{
	return !instruction->indirect &&
	       (instruction->control == CONTROL_BRANCH || instruction->control == CONTROL_JUMP);
}
