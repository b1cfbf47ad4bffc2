#include "arch/effect.h"

#include <Zydis/Zydis.h>

#include "arch/registers.h"

struct decoded {
	const struct register_layout *layout;
	ZydisDecodedInstruction instruction;
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

/* Of the general register that `part` is all or some of. */
static unsigned number_of(const struct decoded *decoded, ZydisRegister part)
{
	static const uint8_t reordered[] = {0, 2, 1, 3, 7, 6, 4, 5};
	ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
	unsigned number = whole - ZYDIS_REGISTER_RAX;
	if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
		return NO_REGISTER;
	return decoded->layout->word_size == 8 && number < sizeof(reordered) ? reordered[number]
	                                                                     : number;
}

static bool is_word(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	return operand->size == 8 * decoded->layout->word_size;
}

static unsigned whole_register(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER && is_word(decoded, operand)
	               ? number_of(decoded, operand->reg.value)
	               : NO_REGISTER;
}

/* Of a memory operand that is a register plus a constant. */
static unsigned base_register(const struct decoded *decoded, const ZydisDecodedOperand *operand)
{
	bool plain = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index &&
	             operand->mem.segment != ZYDIS_REGISTER_FS &&
	             operand->mem.segment != ZYDIS_REGISTER_GS;
	return plain ? number_of(decoded, operand->mem.base) : NO_REGISTER;
}

static void add_pop(const struct decoded *decoded, unsigned to, struct effect *effect)
{
	unsigned sp = decoded->layout->stack_pointer;
	effect_add(effect, MOVE_COPY, sp, sp, decoded->layout->word_size);
	if (to != NO_REGISTER)
		effect_add(effect, MOVE_LOAD, to, sp, -decoded->layout->word_size);
}

static void add_stack_moves(const struct decoded *decoded, struct effect *effect)
{
	const struct register_layout *layout = decoded->layout;
	unsigned sp = layout->stack_pointer, operand = whole_register(decoded, decoded->operands);
	if (!decoded->instruction.operand_count_visible)
		operand = NO_REGISTER;
	switch (decoded->instruction.mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFD:
	case ZYDIS_MNEMONIC_PUSHFQ:
		effect_add(effect, MOVE_STORE, operand, sp, -layout->word_size);
		effect_add(effect, MOVE_COPY, sp, sp, -layout->word_size);
		break;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFD:
	case ZYDIS_MNEMONIC_POPFQ:
		add_pop(decoded, operand, effect);
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		effect_add(effect, MOVE_COPY, sp, layout->frame_pointer, 0);
		add_pop(decoded, layout->frame_pointer, effect);
		break;
	default:
		break;
	}
}

static void add_plain_move(const struct decoded *decoded, struct effect *effect)
{
	const ZydisDecodedOperand *first = &decoded->operands[0], *second = &decoded->operands[1];
	unsigned to = whole_register(decoded, first), from = whole_register(decoded, second);
	unsigned to_base = base_register(decoded, first), base = base_register(decoded, second);
	ZydisMnemonic mnemonic = decoded->instruction.mnemonic;
	bool is_move = mnemonic == ZYDIS_MNEMONIC_MOV, adds = mnemonic == ZYDIS_MNEMONIC_ADD;
	if (is_move && to_base != NO_REGISTER)
		effect_add(effect, MOVE_STORE, from, to_base, first->mem.disp.value);
	else if (mnemonic == ZYDIS_MNEMONIC_XOR && first->type == ZYDIS_OPERAND_TYPE_REGISTER &&
	         second->type == first->type && second->reg.value == first->reg.value &&
	         first->size >= 32)
		effect_add(effect, MOVE_CONSTANT, number_of(decoded, first->reg.value), 0, 0);
	else if (to == NO_REGISTER)
		return;
	else if (is_move && from != NO_REGISTER)
		effect_add(effect, MOVE_COPY, to, from, 0);
	else if ((is_move || mnemonic == ZYDIS_MNEMONIC_LEA) && base != NO_REGISTER)
		effect_add(effect, is_move ? MOVE_LOAD : MOVE_COPY, to, base,
		           second->mem.disp.value);
	else if ((adds || mnemonic == ZYDIS_MNEMONIC_SUB) &&
	         second->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		effect_add(effect, MOVE_COPY, to, to,
		           adds ? second->imm.value.s : -second->imm.value.s);
}

static uint32_t written_registers(const struct decoded *decoded)
{
	uint32_t written = 0;
	for (size_t i = 0; i < decoded->instruction.operand_count; i++) {
		const ZydisDecodedOperand *operand = &decoded->operands[i];
		if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER ||
		    !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
			continue;
		unsigned number = number_of(decoded, operand->reg.value);
		written |= number == NO_REGISTER ? 0 : UINT32_C(1) << number;
	}
	return written;
}

static struct effect effect_of(const struct register_layout *layout, struct bytes code)
{
	bool wide = layout->word_size == 8;
	ZydisDecoder decoder;
	ZydisDecoderInit(&decoder, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
	                 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	struct decoded decoded = {layout};
	struct effect effect = {0};
	if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code.at, code.size, &decoded.instruction,
	                                       decoded.operands)) ||
	    decoded.instruction.mnemonic == ZYDIS_MNEMONIC_CALL ||
	    decoded.instruction.mnemonic == ZYDIS_MNEMONIC_RET)
		return effect;
	add_stack_moves(&decoded, &effect);
	if (decoded.instruction.operand_count_visible == 2)
		add_plain_move(&decoded, &effect);
	if (!effect.move_count)
		effect.clobbered = written_registers(&decoded);
	return effect;
}

struct effect x86_64_effect(struct bytes code)
{
	return effect_of(&x86_64_registers, code);
}

struct effect i386_effect(struct bytes code)
{
	return effect_of(&i386_registers, code);
}
