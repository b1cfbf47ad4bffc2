/*
 * Follows the paths through some code without running it, and keeps track of which registers and
 * stack slots hold what the registers held at the start.
 */
#pragma once

#include "arch/instruction.h"
#include "arch/registers.h"
#include "binary/binary.h"

enum { BASE_ZERO = REGISTER_LIMIT, BASE_UNKNOWN };

/** What the register `base` held at the start, plus `offset`; if `loaded`, the word that was there.
 */
struct value {
	int32_t offset;
	uint8_t base;
	bool loaded;
};

struct slot {
	struct value address, value;
};

struct machine {
	struct value registers[REGISTER_LIMIT];
	struct slot slots[24];
	uint32_t slot_count;
};

/** Each register holds itself. */
struct machine machine_at_start(void);
struct value machine_load(const struct machine *machine, struct value address);

static inline bool value_equal(struct value a, struct value b)
{
	return a.offset == b.offset && a.base == b.base && a.loaded == b.loaded;
}

/** Whether it is a register's first value plus a constant. */
static inline bool value_is_relative(struct value value)
{
	return value.base < REGISTER_LIMIT && !value.loaded;
}

struct path {
	uint64_t address;
	struct machine machine;
	uint64_t straight_from; /* where the instructions that led straight here start, or 0 */
};
typedef VEC(struct path) path_vec;

/** An instruction that is about to take effect. */
struct visit {
	struct code_run code; /* the instruction alone */
	const struct instruction *instruction;
	const struct machine *machine;
};

enum verdict { FOLLOW, END_PATH, END_ALL };

struct emulator {
	const struct register_layout *layout;
	struct code_run code;        /* a path ends where it leaves this */
	const struct binary *binary; /* for jump tables; may be NULL */
	enum verdict (*visit)(void *context, const struct visit *visit);
	void *context;
	/** Takes a jump table of unknown length to end at its first entry that leaves the code. */
	bool unchecked_tables;
	/** Takes a call to keep every register that it can, and not only those of the ABI. */
	bool careful_callees;
};

/** The bytes of the binary's segment that holds `address`. */
struct code_run emulator_code_around(const struct binary *binary, uint64_t address);

/**
 * Visits each instruction that can be reached from `starts` once, by a path with the fewest calls,
 * as a call may never return. No path runs into a start.
 */
void emulate(const struct emulator *emulator, const struct path *starts, size_t count);
