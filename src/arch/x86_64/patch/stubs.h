/* Writes the machine code of stubs. */
#pragma once

#include "arch/patch.h"

/** Leaf code may keep data this far below the stack pointer. */
enum { RED_ZONE = 128 };

/** A moved jump whose operand is filled in once all stubs have their places. */
struct link {
	uint32_t operand;
	uint64_t from; /* the jump's own address; 0 for the way back from a stub */
	uint64_t target;
	uint32_t stub; /* the index of its stub's first spot */
};

struct writer {
	struct patch_plan *plan;
	uint32_t first_tag;
	uint32_t stub;     /* the index of the current stub's first spot */
	uint64_t original; /* the instruction that the code now written stands for */
	uint8_t flags;     /* SPOT_FIRST and SPOT_LABEL, for the next spot */
	VEC(struct link) links;
};

#define EMIT(writer, ...)                                            \
	buffer_add(&(writer)->plan->stubs, (uint8_t[]){__VA_ARGS__}, \
	           sizeof((uint8_t[]){__VA_ARGS__}))
/** The four bytes of an operand, for EMIT. */
#define U32(value)                                                           \
	(uint8_t)(value), (uint8_t)((value) >> 8), (uint8_t)((value) >> 16), \
	        (uint8_t)((value) >> 24)

static inline uint32_t emit_offset(const struct writer *writer)
{
	return writer->plan->stubs.count;
}

static inline void emit_spot(struct writer *writer, uint8_t depth, uint8_t flags)
{
	struct patch_plan *plan = writer->plan;
	vec_push(&plan->spots,
	         {plan->stubs.count, writer->original - plan->base, depth, flags | writer->flags});
	writer->flags = 0;
}

/** Ends an instruction with an operand that leads to `offset` in the stubs. */
static inline void emit_operand(struct writer *writer, uint32_t offset)
{
	uint32_t distance = offset - (emit_offset(writer) + sizeof(distance));
	EMIT(writer, U32(distance));
}

/** Makes the operand at `operand`, in an instruction that ends at `end`, refer to the binary. */
void set_outward(struct patch_plan *plan, uint32_t operand, uint32_t end, uint64_t address);

/** Whether the instruction that starts `code` works in another place. */
bool can_move(struct bytes code);
/** Copies the instruction that starts `code`. Gives whether control can pass its end. */
bool emit_moved(struct writer *writer, struct bytes code);
/** A jump to the binary's `target`, or to whatever takes its place. */
void emit_jump(struct writer *writer, uint64_t from, uint64_t target);
/** Whether the operand of the indirect jump that starts `code` can be read within a stub. */
bool can_count_jump(struct bytes code);
/** Loads %rdx with the target of that jump. */
void emit_jump_target(struct writer *writer, struct bytes code);

/** Whether the code is sure to set the status flags before it reads or returns them. */
bool overwrites_flags(struct bytes code);
/** Starts a stub that counts for `probe`, and gives the offset to jump to. */
uint32_t emit_count(struct writer *writer, struct probe probe, bool keep_flags);
/** Counts the indirect jump that starts `code`. */
void emit_jump_count(struct writer *writer, struct probe probe, struct bytes code);
void emit_watch(struct writer *writer, enum patch_watch watch);
