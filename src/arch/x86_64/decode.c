#include "arch/x86_64/decode.h"

#include <elf.h>

#include "arch/x86_64/fields.h"

static enum control control_of(const x86_fields *x86)
{
	switch (x86->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return CONTROL_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return CONTROL_JUMP;
	case ZYDIS_MNEMONIC_RET:
		return CONTROL_RETURN;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return CONTROL_TRAP;
	default:
		return x86->raw.imm[0].is_relative ? CONTROL_BRANCH : CONTROL_NEXT;
	}
}

/* In 32-bit code, assemblers fill with `lea 0(%esi),%esi` and `mov %esi,%esi`. */
static bool is_padding(bool wide, const x86_fields *x86)
{
	if (x86->mnemonic == ZYDIS_MNEMONIC_NOP || x86->mnemonic == ZYDIS_MNEMONIC_INT3)
		return true;
	if (wide)
		return false;
	if (x86_is(x86, OPCODE_MOV_TO_RM))
		return x86_rm_is_register(x86) && x86_rm(x86) == x86_reg(x86);
	if (x86->mnemonic != ZYDIS_MNEMONIC_LEA || x86->raw.disp.value)
		return false;
	return x86_has_sib(x86) ? x86->raw.sib.index == X86_SP && x86->raw.sib.base == x86_reg(x86)
	                        : x86_rm(x86) == x86_reg(x86);
}

static bool is_unlikely(const x86_fields *x86)
{
	if (x86->opcode_map != ZYDIS_OPCODE_MAP_DEFAULT)
		return false;
	switch (x86->opcode) {
	case 0x00: /* two zero bytes */
		return x86->length == 2 && !x86->raw.modrm.mod && !x86->raw.modrm.reg &&
		       !x86->raw.modrm.rm;
	case 0x6c ... 0x6f: /* ports */
	case 0xe4 ... 0xe7:
	case 0xec ... 0xef:
	case 0x8c: /* segments and far transfers */
	case 0x8e:
	case 0xca ... 0xcb:
	case 0xcf:
	case 0xc8: /* enter, xlat, int1, cli, sti */
	case 0xd7:
	case 0xf1:
	case 0xfa ... 0xfb:
		return true;
	default:
		return false;
	}
}

/* The register that a move or a lea writes, or X86_REGISTERS. */
static unsigned moved_to(const x86_fields *x86)
{
	if (x86_is(x86, OPCODE_MOV_TO_REG) || x86->mnemonic == ZYDIS_MNEMONIC_LEA)
		return x86_reg(x86);
	return x86_is(x86, OPCODE_MOV_TO_RM) && x86_rm_is_register(x86) ? x86_rm(x86)
	                                                                : X86_REGISTERS;
}

static int32_t stack_growth(bool wide, const x86_fields *x86)
{
	int32_t word = wide ? 8 : 4;
	bool on_pointer = x86_rm_is_register(x86) && x86_rm(x86) == X86_SP && x86->opcode != 0x80;
	int64_t amount = x86->raw.imm[0].value.s;
	switch (x86->mnemonic) {
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_PUSHFD:
	case ZYDIS_MNEMONIC_PUSHFQ:
		return word;
	case ZYDIS_MNEMONIC_POP:
	case ZYDIS_MNEMONIC_POPFD:
	case ZYDIS_MNEMONIC_POPFQ:
		return -word;
	case ZYDIS_MNEMONIC_LEAVE:
		return STACK_UNKNOWN;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
		if (!on_pointer || (x86->opcode < 0x80 && (x86->opcode & 3) != 1))
			return 0;
		if (!x86->raw.imm[0].size || x86->mnemonic == ZYDIS_MNEMONIC_AND)
			return STACK_UNKNOWN;
		return (int32_t)(x86->mnemonic == ZYDIS_MNEMONIC_SUB ? amount : -amount);
	default:
		return moved_to(x86) == X86_SP ? STACK_UNKNOWN : 0;
	}
}

static void find_reference(bool wide, const x86_fields *x86, uint64_t next, struct instruction *ret)
{
	if (x86->mnemonic == ZYDIS_MNEMONIC_LEA) {
		ret->reference = x86_fixed_operand(wide, x86, next);
		ret->relative = wide && ret->reference;
	} else if ((x86->mnemonic == ZYDIS_MNEMONIC_MOV || x86->mnemonic == ZYDIS_MNEMONIC_PUSH) &&
	           x86->raw.imm[0].size >= 32) {
		ret->reference = wide ? x86->raw.imm[0].value.u : (uint32_t)x86->raw.imm[0].value.u;
	}
}

static bool decode(bool wide, struct bytes code, uint64_t address, struct instruction *ret)
{
	x86_fields x86;
	if (!x86_read(wide, code, &x86))
		return false;
	unsigned written = moved_to(&x86);
	*ret = (struct instruction){
	        .size = x86.length,
	        .control = control_of(&x86),
	        .stack_growth = stack_growth(wide, &x86),
	        .padding = is_padding(wide, &x86),
	        .unlikely = is_unlikely(&x86),
	        .overwrites_saved = wide && (written == X86_BX || written == X86_BP ||
	                                     (written >= 12 && written < X86_REGISTERS)),
	};
	uint64_t next = address + x86.length;
	if (x86.raw.imm[0].is_relative) {
		ret->target = next + x86.raw.imm[0].value.u;
		if (!wide)
			ret->target = (uint32_t)ret->target;
	} else {
		ret->indirect = ret->control == CONTROL_CALL || ret->control == CONTROL_JUMP;
		ret->through_slot =
		        ret->indirect && !x86_rm_is_register(&x86) && !x86_has_sib(&x86);
		find_reference(wide, &x86, next, ret);
	}
	return true;
}

static uint64_t jump_slot(bool wide, struct code_run run, uint64_t got)
{
	x86_fields x86;
	do {
		if (!x86_next(wide, &run, &x86))
			return 0;
	} while (run.bytes.size);
	/* Position-independent 32-bit code keeps the table's address in %ebx. */
	if (!wide && x86.raw.disp.size && x86.raw.modrm.rm == X86_BX)
		return (uint32_t)(got + x86.raw.disp.value);
	return x86_fixed_operand(wide, &x86, run.address);
}

enum form { FORM_NONE, FORM_CALL, FORM_JUMP, FORM_BRANCH, FORM_RELATIVE, FORM_ABSOLUTE };

/* By the byte before a 32-bit operand. */
static const uint8_t forms[256] = {
        [0xe8] = FORM_CALL,     [0xe9] = FORM_JUMP,     [0x80 ... 0x8f] = FORM_BRANCH,
        [0x05] = FORM_RELATIVE, [0x0d] = FORM_RELATIVE, [0x15] = FORM_RELATIVE,
        [0x1d] = FORM_RELATIVE, [0x25] = FORM_RELATIVE, [0x2d] = FORM_RELATIVE,
        [0x35] = FORM_RELATIVE, [0x3d] = FORM_RELATIVE, [0xb8 ... 0xc7] = FORM_ABSOLUTE,
};

enum { OPERAND_SIZE = sizeof(int32_t), LANES = 16, BLOCK = 64 };
typedef uint8_t lanes __attribute__((vector_size(LANES)));

static lanes lanes_at(const uint8_t *code)
{
	lanes bytes;
	memcpy(&bytes, code, sizeof(bytes));
	return bytes;
}

/* Bit i is set if an operand of one of the forms may start at code[i], with a small top byte. */
static uint64_t likely_operands(const uint8_t *code, uint8_t top)
{
	uint64_t found = 0;
	for (size_t at = 0; at < BLOCK; at += LANES) {
		lanes first = lanes_at(code + at - 2), last = lanes_at(code + at - 1);
		lanes lifted = lanes_at(code + at + OPERAND_SIZE - 1) + top;
		lanes likely = (lanes)((((last & 0xfe) == 0xe8) | (last - 0xb8 <= 0xc7 - 0xb8) |
		                        ((first == 0x0f) & ((last & 0xf0) == 0x80)) |
		                        ((first == 0x8d) & ((last & 0xc7) == 0x05))) &
		                       (lifted <= (uint8_t)(2 * top)));
		uint64_t halves[2];
		memcpy(halves, &likely, sizeof(halves));
		for (size_t i = 0; i < COUNT_OF(halves); i++) /* one bit from each byte */
			found |= (halves[i] & 0x8040201008040201) * 0x0101010101010101 >>
			         56 << (at + 8 * i);
	}
	return found;
}

static inline void guess_at(struct code_run run, size_t i, uint64_t low, uint64_t high,
                            guess_vec *guesses)
{
	static const uint8_t controls[FORM_ABSOLUTE + 1] = {[FORM_CALL] = CONTROL_CALL,
	                                                    [FORM_JUMP] = CONTROL_JUMP,
	                                                    [FORM_BRANCH] = CONTROL_BRANCH};
	const uint8_t *code = run.bytes.at;
	int32_t operand;
	memcpy(&operand, code + i, sizeof(operand));
	enum form form = forms[code[i - 1]];
	uint64_t next = run.address + i + sizeof(operand);
	uint64_t target = (next & -(uint64_t)(form != FORM_ABSOLUTE)) + operand;
	if (!((form != FORM_NONE) & (target - low < high - low)))
		return;
	uint8_t opcode = i > 1 ? code[i - 2] : 0;
	if ((form != FORM_BRANCH || opcode == 0x0f) && (form != FORM_RELATIVE || opcode == 0x8d))
		vec_push(guesses, {target, controls[form]});
}

static void guess_references(struct code_run run, uint64_t low, uint64_t high, guess_vec *guesses)
{
	uint64_t top = (MAX(high, run.address + run.bytes.size) >> 24) + 1;
	for (size_t i = 1; i + OPERAND_SIZE <= run.bytes.size;) {
		if (i < 2 || i + BLOCK + OPERAND_SIZE > run.bytes.size || top > INT8_MAX) {
			guess_at(run, i++, low, high, guesses);
			continue;
		}
		for (uint64_t left = likely_operands(run.bytes.at + i, top); left; left &= left - 1)
			guess_at(run, i + __builtin_ctzll(left), low, high, guesses);
		i += BLOCK;
	}
}

#define DEFINE_SET(name, wide, ifunc)                                                           \
	static bool name##_decode(struct bytes code, uint64_t address, struct instruction *ret) \
	{                                                                                       \
		return decode(wide, code, address, ret);                                        \
	}                                                                                       \
	static uint64_t name##_slot(struct code_run run, uint64_t got)                          \
	{                                                                                       \
		return jump_slot(wide, run, got);                                               \
	}                                                                                       \
	static bool name##_table(struct code_run run, struct jump_table *ret)                   \
	{                                                                                       \
		return x86_jump_table(wide, run, ret);                                          \
	}                                                                                       \
	const struct instruction_set name##_instructions =                                      \
	        {1,           wide ? 8 : 4, ifunc,           name##_decode,                     \
	         name##_slot, name##_table, guess_references};

DEFINE_SET(x86_64, true, R_X86_64_IRELATIVE)
DEFINE_SET(x86_32, false, R_386_IRELATIVE)
