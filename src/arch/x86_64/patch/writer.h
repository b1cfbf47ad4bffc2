/* Writes the machine code of stubs. */
#pragma once

#include "arch/patch.h"

enum { SHORT_JUMP_SIZE = 2, JUMP_SIZE = 5, LONGEST_INSTRUCTION = 15 };
enum { OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9, OPCODE_SHORT_JUMP = 0xeb };
enum { PREFIX_FS = 0x64, PREFIX_GS = 0x65 };

/** Leaf code may keep data this far below the stack pointer. */
enum { RED_ZONE = 128 };

/** A moved jump whose operand is filled in once all stubs have their places. */
struct link {
	uint32_t operand;
	uint64_t from; /* the jump's own address */
	uint64_t target;
	uint32_t stub; /* the index of its stub's first spot; NO_ID for a call, which is no loop */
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
