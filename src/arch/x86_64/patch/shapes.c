#include "arch/x86_64/patch/shapes.h"

#include "arch/x86_64/decode.h"
#include "arch/x86_64/fields.h"
#include "arch/x86_64/patch/move.h"

enum { ENTRY_LIMIT = 16 << 20 };

static enum flag_use flag_use_of(const x86_fields *x86)
{
	switch (x86->mnemonic) {
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_AND:
	case ZYDIS_MNEMONIC_CMP:
	case ZYDIS_MNEMONIC_NEG:
	case ZYDIS_MNEMONIC_OR:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_TEST:
	case ZYDIS_MNEMONIC_XOR:
		return FLAGS_ALL_SET;
	case ZYDIS_MNEMONIC_ENDBR64:
	case ZYDIS_MNEMONIC_IMUL:
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_MOV:
	case ZYDIS_MNEMONIC_MOVAPS:
	case ZYDIS_MNEMONIC_MOVQ:
	case ZYDIS_MNEMONIC_MOVSD:
	case ZYDIS_MNEMONIC_MOVSX:
	case ZYDIS_MNEMONIC_MOVSXD:
	case ZYDIS_MNEMONIC_MOVZX:
	case ZYDIS_MNEMONIC_NOP:
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PXOR:
	case ZYDIS_MNEMONIC_SAR:
	case ZYDIS_MNEMONIC_SHL:
	case ZYDIS_MNEMONIC_SHR:
		return FLAGS_NOT_READ;
	default:
		return FLAGS_MAYBE_READ;
	}
}

static bool uses_gs(const x86_fields *x86)
{
	for (size_t i = 0; i < x86->raw.prefix_count; i++)
		if (x86->raw.prefixes[i].value == PREFIX_GS)
			return x86->mnemonic != ZYDIS_MNEMONIC_NOP;
	return x86->mnemonic == ZYDIS_MNEMONIC_RDGSBASE || x86->mnemonic == ZYDIS_MNEMONIC_WRGSBASE;
}

static enum operand operand_of(const x86_fields *x86)
{
	if (x86->raw.imm[0].is_relative)
		return OPERAND_TARGET;
	if (x86->mnemonic == ZYDIS_MNEMONIC_LEA)
		return x86_is_relative(x86) ? OPERAND_RELATIVE : OPERAND_NONE;
	bool loads = x86->mnemonic == ZYDIS_MNEMONIC_MOV || x86->mnemonic == ZYDIS_MNEMONIC_PUSH;
	return loads && x86->raw.imm[0].size >= 32 ? OPERAND_CONSTANT : OPERAND_NONE;
}

static void remember(shape_trie *trie, struct bytes key, struct shape shape)
{
	size_t node = 0;
	vec_grow(trie, MAX(trie->count, SHAPE_FAN), 0);
	for (size_t i = 0; i + 1 < key.size; i++) {
		size_t entry = node + key.at[i];
		if (!trie->at[entry].bits) {
			trie->at[entry].bits = trie->count << SHAPE_NODE_SHIFT;
			vec_grow(trie, trie->count + SHAPE_FAN, 0);
		}
		node = trie->at[entry].bits >> SHAPE_NODE_SHIFT;
	}
	trie->at[node + key.at[key.size - 1]].shape = shape;
}

struct shape shape_learn(shape_trie *trie, struct bytes code)
{
	x86_fields x86;
	struct instruction instruction;
	if (!x86_read(true, code, &x86) || !x86_64_instructions.decode(code, 0, &instruction))
		return (struct shape){0};
	enum operand operand = operand_of(&x86);
	struct shape shape = {
	        .size = x86.length,
	        .control = instruction.control,
	        .operand = operand,
	        .operand_size =
	                (operand == OPERAND_RELATIVE ? x86.raw.disp.size : x86.raw.imm[0].size) / 8,
	        .flag_use = flag_use_of(&x86),
	        .padding = instruction.padding,
	        .unlikely = instruction.unlikely,
	        .uses_gs = uses_gs(&x86),
	        .movable = can_move(&x86),
	        .plain = instruction.control == CONTROL_NEXT && !x86_is_relative(&x86) &&
	                 !sees_steps(&x86),
	};
	code.size = x86.raw.disp.size     ? x86.raw.disp.offset
	            : x86.raw.imm[0].size ? x86.raw.imm[0].offset
	                                  : x86.length;
	if (trie->count < ENTRY_LIMIT)
		remember(trie, code, shape);
	return shape;
}
