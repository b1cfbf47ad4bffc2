/*
 * All that planning asks of an instruction follows from its bytes up to the first operand. A trie
 * of those keeps the decoder's answers, and gives them again about ten times as fast.
 */
#pragma once

#include "arch/instruction.h"
#include "base/vec.h"

/** What the instruction's last bytes hold. */
enum operand { OPERAND_NONE, OPERAND_TARGET, OPERAND_RELATIVE, OPERAND_CONSTANT };

enum flag_use { FLAGS_MAYBE_READ, FLAGS_NOT_READ, FLAGS_ALL_SET };

struct shape {
	uint32_t size : 4;    /* 0 if there is no valid instruction */
	uint32_t control : 3; /* enum control */
	uint32_t operand : 2; /* enum operand */
	uint32_t operand_size : 4;
	uint32_t flag_use : 2; /* enum flag_use */
	uint32_t padding : 1, unlikely : 1, uses_gs : 1;
	uint32_t movable : 1;
	uint32_t plain : 1; /* a mere copy of it works anywhere, and unaware of single steps */
};

/** An entry with a `size` is a leaf. Otherwise it is 0, or leads to the node `bits >> 4`. */
union shape_entry {
	struct shape shape;
	uint32_t bits;
};

enum { SHAPE_FAN = 256, SHAPE_NODE_SHIFT = 4 };

/** Zero-initialise it, and release it with vec_deinit. */
typedef VEC(union shape_entry) shape_trie;

struct shape shape_learn(shape_trie *trie, struct bytes code);

static inline struct shape shape_of(shape_trie *trie, struct bytes code)
{
	for (size_t i = 0, node = 0; i < code.size && trie->count; i++) {
		union shape_entry entry = trie->at[node + code.at[i]];
		if (entry.shape.size)
			return entry.shape.size <= code.size ? entry.shape : (struct shape){0};
		if (!(node = entry.bits >> SHAPE_NODE_SHIFT))
			break;
	}
	return shape_learn(trie, code);
}

/** The address or constant in the instruction at `address`, whose bytes are at `code`. */
static inline uint64_t shape_operand(struct shape shape, const uint8_t *code, uint64_t address)
{
	const uint8_t *bytes = code + shape.size - shape.operand_size;
	int64_t value = (int8_t)*bytes; /* NOLINT(bugprone-signed-char-misuse) */
	int32_t word;
	if (shape.operand_size == sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		value = word;
	} else if (shape.operand_size == sizeof(value)) {
		memcpy(&value, bytes, sizeof(value));
	}
	return shape.operand == OPERAND_CONSTANT ? (uint64_t)value : address + shape.size + value;
}

static inline bool shape_falls_through(struct shape shape)
{
	return shape.control <= CONTROL_BRANCH;
}
