#include "arch/x86_64/patch/move.h"

enum { MODRM_REG_SHIFT = 3, MODRM_REG_MASK = 7 << MODRM_REG_SHIFT, INDIRECT_JUMP = 4 };

void set_outward(struct patch_plan *plan, uint32_t operand, uint32_t end, uint64_t address)
{
	uint32_t distance = address - end;
	memcpy(plan->stubs.at + operand, &distance, sizeof(distance));
	vec_push(&plan->outward, operand);
}

/* The operand of an indirect call or jump, which a stub reads with more on the stack. */
static bool has_plain_operand(const x86_fields *x86)
{
	bool far = x86->raw.modrm.reg & 1;
	int base = (x86_has_sib(x86) ? x86->raw.sib.base : x86->raw.modrm.rm) | x86->raw.rex.B << 3;
	return !far && base != X86_SP && x86->address_width == 64;
}

bool sees_steps(const x86_fields *x86)
{
	return x86_is(x86, 0x9c) || x86_is(x86, 0x9d); /* pushf, popf */
}

bool can_move(const x86_fields *x86)
{
	switch (x86->mnemonic) {
	case ZYDIS_MNEMONIC_SYSCALL: /* a thread must not sleep in a stub */
	case ZYDIS_MNEMONIC_INT:
	case ZYDIS_MNEMONIC_XBEGIN:
		return false;
	case ZYDIS_MNEMONIC_CALL:
		return x86->raw.imm[0].is_relative || has_plain_operand(x86);
	default:
		return x86->address_width == 64 || !x86_is_relative(x86);
	}
}

bool can_count_jump(struct bytes code)
{
	x86_fields x86;
	return x86_read(true, code, &x86) && has_plain_operand(&x86) && code.at[0] != PREFIX_FS;
}

/* Adds the instruction from its byte `skipped` on, and keeps its operand on the same data. */
static void copy_from(struct writer *writer, const x86_fields *x86, const uint8_t *code,
                      size_t skipped)
{
	uint32_t start = emit_offset(writer) - skipped;
	buffer_add(&writer->plan->stubs, code + skipped, x86->length - skipped);
	if (x86_is_relative(x86))
		set_outward(writer->plan, start + x86->raw.disp.offset, start + x86->length,
		            writer->original + x86->length + x86->raw.disp.value);
}

static void copy_with_reg(struct writer *writer, const x86_fields *x86, const uint8_t *code,
                          size_t skipped, unsigned reg)
{
	uint32_t modrm = emit_offset(writer) - skipped + x86->raw.modrm.offset;
	copy_from(writer, x86, code, skipped);
	uint8_t *byte = &writer->plan->stubs.at[modrm];
	*byte = (*byte & ~MODRM_REG_MASK) | reg << MODRM_REG_SHIFT;
}

void emit_jump_target(struct writer *writer, struct bytes code)
{
	x86_fields x86;
	if (!x86_read(true, code, &x86))
		return;
	EMIT(writer, 0x48 | x86.raw.rex.X << 1 | x86.raw.rex.B, OPCODE_MOV_TO_REG);
	copy_with_reg(writer, &x86, code.at, x86.raw.modrm.offset, X86_DX);
}

static void emit_outward(struct writer *writer, uint64_t address)
{
	EMIT(writer, U32(0));
	set_outward(writer->plan, emit_offset(writer) - sizeof(uint32_t), emit_offset(writer),
	            address);
}

void emit_way_back(struct writer *writer, uint64_t target)
{
	EMIT(writer, OPCODE_JUMP);
	emit_outward(writer, target);
}

static void emit_link(struct writer *writer, uint64_t target, uint32_t stub)
{
	vec_push(&writer->links, {emit_offset(writer), writer->original, target, stub});
	EMIT(writer, U32(0));
}

/* The return address must be the binary's own: unwinders and the program look at it. */
static void emit_call(struct writer *writer, const x86_fields *x86, const uint8_t *code)
{
	uint64_t next = writer->original + x86->length;
	EMIT(writer, 0x50); /* push %rax */
	emit_spot(writer, 8, SPOT_PRISTINE);
	EMIT(writer, 0x50);
	emit_spot(writer, 16, 0);
	EMIT(writer, 0x48, 0x8d, 0x05); /* lea next(%rip),%rax */
	emit_outward(writer, next);
	EMIT(writer, 0x48, 0x89, 0x44, 0x24, 8, /* mov %rax,8(%rsp) */
	     0x58);                             /* pop %rax */
	emit_spot(writer, 8, SPOT_PRISTINE);
	if (x86->raw.imm[0].is_relative) {
		EMIT(writer, OPCODE_JUMP);
		emit_link(writer, next + x86->raw.imm[0].value.u, NO_ID);
	} else {
		copy_with_reg(writer, x86, code, 0, INDIRECT_JUMP);
	}
}

static void emit_branch(struct writer *writer, const x86_fields *x86, const uint8_t *code)
{
	enum { LOOPS = 0xe0, CONDITION_MASK = 0x0f };
	uint64_t target = writer->original + x86->length + x86->raw.imm[0].value.u;
	if (x86->mnemonic == ZYDIS_MNEMONIC_JMP) {
		EMIT(writer, OPCODE_JUMP);
	} else if ((x86->opcode & ~3) == LOOPS) { /* these and jrcxz have no long form */
		buffer_add(&writer->plan->stubs, code, x86->length - 1);
		EMIT(writer, SHORT_JUMP_SIZE, OPCODE_SHORT_JUMP, JUMP_SIZE, OPCODE_JUMP);
	} else {
		EMIT(writer, 0x0f, 0x80 | (x86->opcode & CONDITION_MASK));
	}
	emit_link(writer, target, writer->stub);
}

bool emit_moved(struct writer *writer, struct shape shape, struct bytes code)
{
	x86_fields x86;
	bool plain = shape.plain || !x86_read(true, code, &x86);
	emit_spot(writer, 0, SPOT_PRISTINE | (!plain && sees_steps(&x86) ? SPOT_NO_STEP : 0));
	if (plain)
		buffer_add(&writer->plan->stubs, code.at, shape.size);
	else if (shape.control == CONTROL_CALL)
		emit_call(writer, &x86, code.at);
	else if (shape.operand == OPERAND_TARGET)
		emit_branch(writer, &x86, code.at);
	else
		copy_from(writer, &x86, code.at, 0);
	return shape.control == CONTROL_NEXT || shape.control == CONTROL_BRANCH ||
	       shape.control == CONTROL_TRAP;
}
