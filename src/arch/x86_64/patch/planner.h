/*
 * What the steps of planning share. The survey finds all the ways into the code. The layout picks
 * windows: runs of whole instructions that a jump can replace, as nothing enters them midway. Then
 * a stub is written for each window.
 */
#pragma once

#include "arch/x86_64/patch/shapes.h"
#include "arch/x86_64/patch/writer.h"

/** What is known of one byte of code. */
enum mark {
	MARK_START = 1 << 0,  /* of an instruction */
	MARK_TARGET = 1 << 1, /* of a direct jump */
	MARK_PINNED = 1 << 2, /* it may be reached in a way that cannot be diverted */
	MARK_ENTRY = 1 << 3,
	MARK_CALLED = 1 << 4,
	MARK_FREE = 1 << 5, /* it never runs */
	MARK_TAKEN = 1 << 6,
	MARK_SUSPECT = 1 << 7, /* in a function that seems to hold data */
};

/** A jump that may have to go elsewhere. */
struct jump {
	uint64_t address;
	uint64_t target; /* in the first bytes of a function; 0 if it is indirect */
	uint64_t island; /* through which it is redirected, if it is short */
	uint32_t function;
	uint8_t size;
	bool is_switch;  /* indirect, through a table that holds its function's entry */
	bool is_call;    /* of a function that has no room for a window */
	bool redirected; /* in place */
};
typedef VEC(struct jump) jump_vec;

struct window {
	uint64_t start, end;
	uint64_t island;   /* where a short jump leads */
	uint64_t loop_end; /* the stub goes on to here, so that a loop can stay within it */
	uint32_t function; /* NO_ID unless the window is at its entry */
	uint8_t size;      /* of what is written over it; 0 if all that leads to it is diverted */
	bool punned;
};

struct planner {
	struct patch_input *input;
	uint64_t low, high;
	uint8_t *marks; /* for each address from `low` to `high` */
	shape_trie *shapes;
	jump_vec jumps; /* in order of target */
	VEC(struct window) windows;
	bool uses_gs;
};

/** Outside the code, this gives a byte past its end that no instruction starts at. */
static inline uint8_t *mark_at(const struct planner *planner, uint64_t address)
{
	return &planner->marks[MIN(address - planner->low, planner->high - planner->low)];
}

static inline struct shape shape_at(const struct planner *planner, uint64_t address)
{
	return shape_of(planner->shapes, patch_bytes_at(planner->input, address));
}

void survey_code(struct planner *planner);
/** Marks where pointers and jump tables may lead. The tables are at `references`. */
void survey_pointers(struct planner *planner, u64_vec *references);

enum dispatch { DISPATCH_INSIDE, DISPATCH_ANYWHERE, DISPATCH_LOOP };
/** Where the indirect jump that ends `run` may lead, in the function that starts at `entry`. */
enum dispatch survey_dispatch(const struct planner *planner, struct code_run run, uint64_t entry);

/** Limits on a window. */
struct window_rules {
	uint8_t size;     /* at least */
	uint8_t blocking; /* marks that may not lie after its first byte */
	bool calls;       /* it may end with a call, which then costs a mispredicted return */
};

/** The end of the instructions that a window at `start` would move, or 0 if there can be none. */
uint64_t window_end(const struct planner *planner, uint64_t start, struct window_rules rules);
void window_take(struct planner *planner, struct window window);
/** Frees the bytes that the window's jump leaves over. It cannot be dropped after that. */
void window_settle(struct planner *planner, struct window window);
void window_drop(struct planner *planner, size_t index);
/** Takes room for a jump between `low` and `high`; with `evict`, even from other code. Or 0. */
uint64_t island_take(struct planner *planner, uint64_t low, uint64_t high, bool evict);

/** Whether a function of one byte starts there, in a binary where a pun is likely to fail. */
static inline bool is_cramped(const struct planner *planner, uint64_t address)
{
	return planner->input->stays_low &&
	       *mark_at(planner, address) & *mark_at(planner, address + 1) & MARK_ENTRY;
}
/** Notes that more than direct calls and jumps may lead to such a function. */
void cramped_expose(struct planner *planner, uint64_t entry);
/** Finds the rest of those ways, once the code has been surveyed. */
void cramped_survey(struct planner *planner);

void lay_out(struct planner *planner);
void write_stubs(struct planner *planner, uint32_t first_tag, struct patch_plan *plan);

static inline bool is_pending(const struct patch_function *function)
{
	return function->outcome == PATCH_UNWANTED && (function->wanted || function->watch);
}

/** The counted function that a direct jump calls, or NO_ID. */
static inline uint32_t tail_callee(const struct planner *planner, const struct jump *jump)
{
	const struct patch_function *functions = planner->input->functions.at;
	uint32_t callee = patch_function_at(planner->input, jump->target);
	return callee != NO_ID && callee != jump->function && !jump->is_call &&
	                       functions[callee].wanted && functions[callee].outcome == PATCH_DONE
	               ? callee
	               : NO_ID;
}
