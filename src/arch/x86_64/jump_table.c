/*
 * Compilers dispatch in two ways:
 *
 *	jmp *table(,%index,8)		lea table(%rip),%base
 *					movslq (%base,%index,4),%to
 *					add %base,%to
 *					jmp *%to
 */
#include "arch/x86_64/fields.h"

struct known {
	uint64_t address[X86_REGISTERS];         /* from a lea */
	struct jump_table loaded[X86_REGISTERS]; /* the table whose entry the register holds */
	uint64_t compared, count;
};

static struct jump_table indexed_operand(bool wide, const x86_fields *x86,
                                         const struct known *known)
{
	if (!x86_has_sib(x86))
		return (struct jump_table){0};
	if (x86->raw.modrm.mod == 0 && x86->raw.sib.base == X86_BP)
		return (struct jump_table){.address = (uint32_t)x86->raw.disp.value,
		                           .entry_size = wide ? 8 : 4};
	uint64_t base = known->address[x86->raw.sib.base | x86->raw.rex.B << 3];
	if (!base) /* without optimisation, base and index change places */
		base = known->address[x86->raw.sib.index | x86->raw.rex.X << 3];
	if (x86->raw.sib.scale == 3)
		return (struct jump_table){.address = base, .entry_size = 8};
	return (struct jump_table){base, base, .entry_size = 4, .is_signed = true};
}

static void step(bool wide, const x86_fields *x86, uint64_t next, struct known *known)
{
	if (x86->mnemonic == ZYDIS_MNEMONIC_LEA) {
		known->address[x86_reg(x86)] = x86_fixed_operand(wide, x86, next);
	} else if (x86->mnemonic == ZYDIS_MNEMONIC_CMP) {
		known->compared = x86->raw.imm[0].size ? x86->raw.imm[0].value.u + 1 : 0;
	} else if (x86->mnemonic == ZYDIS_MNEMONIC_JNBE) {
		known->count = known->compared;
	} else if (x86->raw.imm[0].is_relative || x86->mnemonic == ZYDIS_MNEMONIC_JMP ||
	           x86->mnemonic == ZYDIS_MNEMONIC_RET) {
		known->count = 0;
	} else if (x86_is(x86, OPCODE_MOVSXD) || x86_is(x86, OPCODE_MOV_TO_REG)) {
		known->loaded[x86_reg(x86)] = indexed_operand(wide, x86, known);
	} else if (x86_is(x86, OPCODE_ADD_TO_RM) && x86_rm_is_register(x86) &&
	           !known->loaded[x86_rm(x86)].address) {
		known->loaded[x86_rm(x86)] = known->loaded[x86_reg(x86)];
	}
}

bool x86_jump_table(bool wide, struct code_run run, struct jump_table *ret)
{
	struct known known = {0};
	x86_fields x86;
	while (x86_next(wide, &run, &x86)) {
		if (run.bytes.size) {
			step(wide, &x86, run.address, &known);
			continue;
		}
		*ret = x86_rm_is_register(&x86) ? known.loaded[x86_rm(&x86)]
		                                : indexed_operand(wide, &x86, &known);
		ret->count = known.count;
		return ret->address;
	}
	return false;
}
