/*
 * Plans the changes to a binary's code that count its calls. All addresses are link-time ones, so
 * one plan serves every process that loads the binary.
 *
 * A function's first instructions are moved to a stub, and a jump takes their place. The stub adds
 * to an arc in the thread's table (base/arc_table.h), whose key is the return address and the tag
 * of a probe.
 */
#pragma once

#include "arch/tracee.h"

struct patch_region {
	uint64_t address;
	struct bytes bytes;
};

/** Whether a function calls the tracer on entry. */
enum patch_watch {
	WATCH_NEVER,
	WATCH_ALWAYS,
	WATCH_SYSTEM_CALL, /* if its first argument is the number of ptrace or the like */
};

enum patch_outcome {
	PATCH_UNWANTED,
	PATCH_DONE,
	PATCH_FRAGMENT, /* it is entered in mid-frame, so it is a part of some other function */
	PATCH_FOREIGN,  /* it keeps conventions other than C's */
	PATCH_UNREADABLE,
	PATCH_SIGNAL_RETURN,
	PATCH_IMMOVABLE,
	PATCH_NO_ROOM,
	PATCH_OUTCOME_COUNT
};

struct patch_function {
	uint64_t entry;
	uint64_t slot;    /* set by the planner: where a forwarder loads its target from, or 0 */
	bool wanted;      /* its calls are to be counted */
	bool forwards;    /* a PLT stub: its jump goes on with its caller's call */
	bool doubtful;    /* it may be data, if it does not decode cleanly */
	bool makes_calls; /* set by the planner */
	bool exposed;     /* likewise */
	uint8_t watch;    /* enum patch_watch */
	uint8_t outcome;  /* enum patch_outcome; set by the planner, unless it is PATCH_FOREIGN */
};

struct patch_extent {
	uint64_t start, end;
	uint32_t function;
};

struct patch_input {
	VEC(struct patch_region) regions;     /* what is loaded from the file */
	VEC(struct patch_function) functions; /* in order of entry */
	VEC(struct patch_extent) extents;     /* sorted and disjoint */
	u64_vec pointers;  /* what data, exceptions or other binaries may lead to */
	bool follow_jumps; /* to find the tail calls that go through pointers */
	bool stays_low;    /* it is loaded at a low address, so half of all puns lead nowhere */
	/** Whether the stack is known to hold more than the return address at `address`. */
	bool (*in_frame)(void *context, uint64_t address);
	void *context;
};

enum probe_kind {
	PROBE_ENTRY, /* counts calls of `function` */
	PROBE_TAIL,  /* counts jumps from `function` to `callee`, which bypass its entry probe */
	/* These count jumps from `function` to the key's `to`, whose entry probe counts them too.
	 */
	PROBE_POINTER,
	PROBE_SWITCH, /* a jump to the function's own entry is a loop */
};

struct probe {
	uint64_t address; /* of the jump */
	uint32_t function, callee;
	uint8_t kind; /* enum probe_kind */
};

enum spot_flag {
	SPOT_COUNTING = 1 << 0,
	SPOT_FIRST = 1 << 1,    /* of its stub */
	SPOT_LABEL = 1 << 2,    /* to run `original`, go here */
	SPOT_PRISTINE = 1 << 3, /* all registers but the stack pointer are the program's */
	SPOT_NO_STEP = 1 << 4,  /* the instruction could tell that it is single-stepped */
};

/** What the stubs' code stands for, from `offset` up to the next spot. */
struct spot {
	uint64_t offset;
	uint32_t original; /* from the plan's `base` */
	uint8_t depth;     /* bytes that the stub has taken from the stack */
	uint8_t flags;     /* enum spot_flag */
};

/** A jump that is written over the binary's code. */
struct patch_edit {
	uint64_t address;
	uint64_t target; /* an offset in the stubs if `width` is 4, otherwise an address */
	uint8_t opcode;  /* 0 if only an instruction's operand changes */
	uint8_t width;   /* of the operand */
	bool island;     /* it lies where no code was */
};

/**
 * The last resort at an entry: a jump whose end is made of whatever bytes follow. Those say where
 * it leads, so a landing must be mapped there that goes on to the stub. That may fail.
 */
struct patch_pun {
	uint64_t address;
	uint32_t stub; /* an offset */
	uint32_t function;
	uint8_t size; /* of the bytes that may change */
};

struct patch_plan {
	uint64_t base;
	bool takes_table_register; /* the binary has its own use for it: nothing else is planned */
	VEC(struct probe) probes;  /* their tags count up from the first */
	VEC(struct patch_edit) edits; /* in order of address */
	VEC(struct patch_pun) puns;   /* likewise */

	struct buffer stubs;
	/** The stubs start with routines that keep their return address on top of the stack. */
	uint32_t bell_routines; /* from here on, they make system calls */
	uint32_t doorbell;      /* where a thread stops when it calls the tracer */
	VEC(struct spot) spots;
	id_vec outward; /* operands in the stubs that refer to the binary */
	id_vec counts;  /* where each use of the table starts and ends */
};

struct patcher {
	uint64_t reach; /* stubs and binary must lie within this many bytes */
	const struct tracee_access *tracee;
	void (*plan)(struct patch_input *input, uint32_t first_tag, struct patch_plan *ret);
	/** Adds the stubs as they are at `address`. Unless `counting`, they leave the table alone.
	 */
	void (*place_stubs)(const struct patch_plan *plan, uint64_t address, bool counting,
	                    struct buffer *out);
	/** Writes an edit, of at most LONGEST_EDIT bytes, for stubs at `address`. Gives its size.
	 */
	size_t (*place_edit)(const struct patch_edit *edit, uint64_t address, uint8_t *out);
	/** Changes the start of `code`, PUN_SPAN bytes from the pun on. False if no attempt is
	 * left. */
	bool (*make_pun)(const struct patch_pun *pun, unsigned attempt, uint8_t *code,
	                 uint64_t *target);
	void (*make_landing)(uint64_t target, uint8_t *out);
	/** The target, if `code` ends at `end` with a direct call; otherwise 0. */
	uint64_t (*call_target)(struct bytes code, uint64_t end);
};

enum { LONGEST_EDIT = 5, PUN_SPAN = 8, LANDING_SIZE = 14 };

/** NULL where calls cannot be counted. */
const struct patcher *host_patcher(void);

void patch_input_deinit(struct patch_input *input);
void patch_plan_deinit(struct patch_plan *plan);

/** The bytes from `address` to the end of its region; empty if it is in none. */
struct bytes patch_bytes_at(const struct patch_input *input, uint64_t address);
/** The index of the function that starts at `address`, or NO_ID. */
uint32_t patch_function_at(const struct patch_input *input, uint64_t address);
/** The spot, from `from` on in the same stub, that runs the instruction at `address`; or NULL. */
const struct spot *patch_label(const struct patch_plan *plan, const struct spot *from,
                               uint64_t address);
