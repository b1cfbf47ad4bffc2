#include "unwind/cfi.h"

#include <dwarf.h>

enum { REMEMBERED_LIMIT = 16, OPERAND_BITS = 0x3f };

struct interpreter {
	const struct frame_table *table;
	const struct fde *fde;
	uint64_t address; /* where the current row starts */
	struct rule_draft *row;
	struct rule_draft initial;
	struct rule_draft remembered[REMEMBERED_LIMIT];
	size_t remembered_count;
	size_t cfa_changes; /* by the FDE's own instructions */
};

/* Vector registers play no part in finding callers. */
static void set_register(struct interpreter *state, uint64_t number, struct saved_register saved)
{
	if (number < REGISTER_LIMIT)
		state->row->registers[number] = saved;
}

static void restore_register(struct interpreter *state, uint64_t number)
{
	if (number < REGISTER_LIMIT)
		state->row->registers[number] = state->initial.registers[number];
}

static int64_t scaled(const struct interpreter *state, uint64_t factor)
{
	return (int64_t)(factor * (uint64_t)state->fde->cie.data_alignment);
}

static struct saved_register read_recovery(const struct interpreter *state, uint8_t opcode,
                                           struct cursor *in)
{
	switch (opcode) {
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		return (struct saved_register){
		        .how = RECOVER_AT_OFFSET,
		        .operand =
		                scaled(state, cursor_leb(in, opcode == DW_CFA_offset_extended_sf))};
	case DW_CFA_GNU_negative_offset_extended:
		return (struct saved_register){.how = RECOVER_AT_OFFSET,
		                               .operand = scaled(state, -cursor_uleb(in))};
	case DW_CFA_val_offset:
	case DW_CFA_val_offset_sf:
		return (struct saved_register){
		        .how = RECOVER_OFFSET,
		        .operand = scaled(state, cursor_leb(in, opcode == DW_CFA_val_offset_sf))};
	case DW_CFA_register:
		return (struct saved_register){.how = RECOVER_REGISTER,
		                               .operand = (int64_t)cursor_uleb(in)};
	case DW_CFA_expression:
	case DW_CFA_val_expression: {
		struct bytes code = cursor_bytes(in, cursor_uleb(in));
		uint8_t how =
		        opcode == DW_CFA_expression ? RECOVER_AT_EXPRESSION : RECOVER_EXPRESSION;
		return (struct saved_register){
		        .how = how, .operand = (int64_t)code.size, .expression = code.at};
	}
	case DW_CFA_undefined:
		return (struct saved_register){.how = RECOVER_UNDEFINED};
	case DW_CFA_same_value:
		break;
	default:
		cursor_fail(in);
	}
	return (struct saved_register){.how = RECOVER_SAME};
}

static void read_cfa_register(struct unwind_rule *rule, struct cursor *in)
{
	uint64_t number = cursor_uleb(in);
	rule->cfa_register = MIN(number, REGISTER_LIMIT);
	rule->cfa_expression = (struct bytes){0};
}

static void run_extended(struct interpreter *state, uint8_t opcode, struct cursor *in)
{
	struct unwind_rule *rule = &state->row->rule;
	state->cfa_changes += opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_register ||
	                      opcode == DW_CFA_def_cfa_offset;
	switch (opcode) {
	case DW_CFA_nop:
	case DW_CFA_AARCH64_negate_ra_state: /* signatures are cleared from every return address */
		break;
	case DW_CFA_GNU_args_size:
		cursor_uleb(in);
		break;
	case DW_CFA_set_loc:
		state->address = frame_table_read_address(state->table, state->fde, in);
		break;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		state->address += cursor_uint(in, 1U << (opcode - DW_CFA_advance_loc1)) *
		                  state->fde->cie.code_alignment;
		break;
	case DW_CFA_def_cfa:
		read_cfa_register(rule, in);
		rule->cfa_offset = (int64_t)cursor_uleb(in);
		break;
	case DW_CFA_def_cfa_sf:
		read_cfa_register(rule, in);
		rule->cfa_offset = scaled(state, cursor_sleb(in));
		break;
	case DW_CFA_def_cfa_register:
		read_cfa_register(rule, in);
		break;
	case DW_CFA_def_cfa_offset:
		rule->cfa_offset = (int64_t)cursor_uleb(in);
		break;
	case DW_CFA_def_cfa_offset_sf:
		rule->cfa_offset = scaled(state, cursor_sleb(in));
		break;
	case DW_CFA_def_cfa_expression:
		rule->cfa_register = NO_REGISTER;
		rule->cfa_expression = cursor_bytes(in, cursor_uleb(in));
		break;
	case DW_CFA_restore_extended:
		restore_register(state, cursor_uleb(in));
		break;
	case DW_CFA_remember_state:
		if (state->remembered_count == REMEMBERED_LIMIT)
			cursor_fail(in);
		else
			state->remembered[state->remembered_count++] = *state->row;
		break;
	case DW_CFA_restore_state:
		if (state->remembered_count == 0)
			cursor_fail(in);
		else
			*state->row = state->remembered[--state->remembered_count];
		break;
	default: {
		uint64_t number = cursor_uleb(in);
		set_register(state, number, read_recovery(state, opcode, in));
	}
	}
}

static bool run(struct interpreter *state, struct bytes instructions, uint64_t target)
{
	struct cursor in = cursor_over(instructions, HOST_BIG_ENDIAN);
	while (cursor_left(&in) && state->address <= target) {
		uint8_t opcode = cursor_u8(&in), operand = opcode & OPERAND_BITS;
		switch (opcode & ~OPERAND_BITS) {
		case DW_CFA_advance_loc:
			state->address += operand * state->fde->cie.code_alignment;
			break;
		case DW_CFA_offset:
			set_register(state, operand,
			             read_recovery(state, DW_CFA_offset_extended, &in));
			break;
		case DW_CFA_restore:
			restore_register(state, operand);
			break;
		default:
			run_extended(state, opcode, &in);
		}
	}
	return !in.failed;
}

/* `state` is large, and `remembered` needs no clearing. */
static bool interpret(struct interpreter *state, const struct frame_table *table,
                      const struct fde *fde, uint64_t address, struct rule_draft *ret)
{
	if (fde->cie.return_register >= REGISTER_LIMIT)
		return false;
	*ret = (struct rule_draft){.rule = {
	                                   .kind = RULE_REGISTERS,
	                                   .signal_frame = fde->cie.signal_frame,
	                                   .return_register = fde->cie.return_register,
	                                   .cfa_register = REGISTER_LIMIT,
	                           }};
	state->table = table;
	state->fde = fde;
	state->address = fde->start;
	state->row = ret;
	state->initial = *ret;
	state->remembered_count = state->cfa_changes = 0;
	if (!run(state, fde->cie.instructions, UINT64_MAX))
		return false;
	state->initial = *ret;
	state->cfa_changes = 0;
	return run(state, fde->instructions, address);
}

bool cfi_rule_at(const struct frame_table *table, const struct fde *fde, struct elf_addr address,
                 struct rule_draft *ret)
{
	struct interpreter state;
	if (!interpret(&state, table, fde, address.value, ret))
		return false;
	if (ret->registers[fde->cie.return_register].how == RECOVER_UNDEFINED)
		ret->rule.kind = RULE_ROOT;
	return true;
}

bool cfi_is_coarse(const struct frame_table *table, const struct fde *fde)
{
	struct interpreter state;
	struct rule_draft last;
	return !fde->cie.signal_frame && !fde_starts_in_frame(fde) &&
	       interpret(&state, table, fde, fde->end, &last) && state.cfa_changes == 1;
}
