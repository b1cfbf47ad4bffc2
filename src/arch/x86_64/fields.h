/* The fields of an x86 instruction. Reading them is several times faster than Zydis's operands. */
#pragma once

#include <Zydis/Zydis.h>

#include "arch/instruction.h"

enum { X86_AX, X86_CX, X86_DX, X86_BX, X86_SP, X86_BP, X86_SI, X86_DI, X86_REGISTERS = 16 };

enum {
	OPCODE_ADD_TO_RM = 0x01,
	OPCODE_MOVSXD = 0x63,
	OPCODE_MOV_TO_RM = 0x89,
	OPCODE_MOV_TO_REG = 0x8b,
};

typedef ZydisDecodedInstruction x86_fields;

static inline bool x86_read(bool wide, struct bytes code, x86_fields *ret)
{
	ZydisDecoder decoder;
	ZydisDecoderInit(&decoder, wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
	                 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code.at, code.size, ret));
}

/** Steps `run` over its first instruction. */
static inline bool x86_next(bool wide, struct code_run *run, x86_fields *ret)
{
	if (!x86_read(wide, run->bytes, ret))
		return false;
	*run = (struct code_run){{run->bytes.at + ret->length, run->bytes.size - ret->length},
	                         run->address + ret->length};
	return true;
}

static inline bool x86_is(const x86_fields *x86, uint8_t opcode)
{
	return x86->opcode == opcode && x86->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT;
}

static inline unsigned x86_reg(const x86_fields *x86)
{
	return x86->raw.modrm.reg | x86->raw.rex.R << 3;
}

static inline unsigned x86_rm(const x86_fields *x86)
{
	return x86->raw.modrm.rm | x86->raw.rex.B << 3;
}

static inline bool x86_rm_is_register(const x86_fields *x86)
{
	return x86->raw.modrm.mod == 3;
}

static inline bool x86_has_sib(const x86_fields *x86)
{
	return !x86_rm_is_register(x86) && x86->raw.modrm.rm == X86_SP;
}

/** In 64-bit code, such an operand is relative to the next instruction. */
static inline bool x86_is_relative(const x86_fields *x86)
{
	return x86->raw.modrm.mod == 0 && x86->raw.modrm.rm == X86_BP;
}

/** The address of a memory operand that names no register, or 0. `next` follows the instruction. */
static inline uint64_t x86_fixed_operand(bool wide, const x86_fields *x86, uint64_t next)
{
	if (!x86_is_relative(x86))
		return 0;
	return wide ? next + x86->raw.disp.value : (uint32_t)x86->raw.disp.value;
}

bool x86_jump_table(bool wide, struct code_run run, struct jump_table *ret);
