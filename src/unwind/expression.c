#include "unwind/expression.h"

#include <dwarf.h>

enum { STACK_LIMIT = 32, STEP_LIMIT = 1000 };

struct machine {
	struct cursor code; /* failing it ends the evaluation */
	const struct expression_input *input;
	uint64_t stack[STACK_LIMIT];
	size_t depth;
};

static void push(struct machine *machine, uint64_t value)
{
	if (machine->depth == STACK_LIMIT)
		cursor_fail(&machine->code);
	else
		machine->stack[machine->depth++] = value;
}

static uint64_t peek(struct machine *machine, size_t below)
{
	if (below < machine->depth)
		return machine->stack[machine->depth - 1 - below];
	cursor_fail(&machine->code);
	return 0;
}

static uint64_t pop(struct machine *machine)
{
	uint64_t value = peek(machine, 0);
	machine->depth -= machine->depth > 0;
	return value;
}

static void push_register(struct machine *machine, uint64_t number)
{
	const struct expression_input *input = machine->input;
	uint64_t offset = cursor_sleb(&machine->code);
	if (number == input->pc_register && input->layout->link_register == NO_REGISTER)
		push(machine, input->registers->pc + offset);
	else if (register_known(input->registers, MIN(number, REGISTER_LIMIT)))
		push(machine, input->registers->value[number] + offset);
	else
		cursor_fail(&machine->code);
}

static void dereference(struct machine *machine, size_t size)
{
	const struct expression_input *input = machine->input;
	uint64_t address = pop(machine), value;
	input->memory->needed_red_zone |=
	        address < input->registers->value[input->layout->stack_pointer];
	if (!machine->code.failed && size <= sizeof(value) &&
	    thread_memory_read(input->memory, address, size, &value))
		push(machine, value);
	else
		cursor_fail(&machine->code);
}

static void push_constant(struct machine *machine, uint8_t opcode)
{
	unsigned variant = opcode - DW_OP_const1u, bits = 8U << variant / 2;
	uint64_t value = cursor_uint(&machine->code, bits / 8), sign = UINT64_C(1) << (bits - 1);
	push(machine, variant % 2 ? (value ^ sign) - sign : value);
}

static void jump(struct machine *machine, bool taken)
{
	int16_t distance = (int16_t)cursor_u16(&machine->code);
	if (taken)
		cursor_seek(&machine->code, machine->code.position + distance);
}

static uint64_t combine(struct machine *machine, uint8_t opcode)
{
	uint64_t b = pop(machine), a = pop(machine);
	switch (opcode) {
	case DW_OP_and:
		return a & b;
	case DW_OP_or:
		return a | b;
	case DW_OP_xor:
		return a ^ b;
	case DW_OP_plus:
		return a + b;
	case DW_OP_minus:
		return a - b;
	case DW_OP_mul:
		return a * b;
	case DW_OP_shl:
		return b < 64 ? a << b : 0;
	case DW_OP_shr:
		return b < 64 ? a >> b : 0;
	case DW_OP_shra:
		return (int64_t)a >> MIN(b, 63);
	case DW_OP_eq:
		return a == b;
	case DW_OP_ne:
		return a != b;
	case DW_OP_ge:
		return (int64_t)a >= (int64_t)b;
	case DW_OP_gt:
		return (int64_t)a > (int64_t)b;
	case DW_OP_le:
		return (int64_t)a <= (int64_t)b;
	case DW_OP_lt:
		return (int64_t)a < (int64_t)b;
	default:
		cursor_fail(&machine->code);
		return 0;
	}
}

static void step(struct machine *machine)
{
	struct cursor *code = &machine->code;
	uint8_t opcode = cursor_u8(code);
	switch (opcode) {
	case DW_OP_lit0 ... DW_OP_lit31:
		push(machine, opcode - DW_OP_lit0);
		break;
	case DW_OP_const1u ... DW_OP_const8s:
		push_constant(machine, opcode);
		break;
	case DW_OP_constu:
	case DW_OP_consts:
		push(machine, cursor_leb(code, opcode == DW_OP_consts));
		break;
	case DW_OP_breg0 ... DW_OP_breg31:
		push_register(machine, opcode - DW_OP_breg0);
		break;
	case DW_OP_bregx:
		push_register(machine, cursor_uleb(code));
		break;
	case DW_OP_deref:
		dereference(machine, machine->input->layout->word_size);
		break;
	case DW_OP_deref_size:
		dereference(machine, cursor_u8(code));
		break;
	case DW_OP_dup:
	case DW_OP_over:
		push(machine, peek(machine, opcode == DW_OP_over));
		break;
	case DW_OP_pick:
		push(machine, peek(machine, cursor_u8(code)));
		break;
	case DW_OP_drop:
		pop(machine);
		break;
	case DW_OP_swap: {
		uint64_t top = pop(machine), second = pop(machine);
		push(machine, top);
		push(machine, second);
		break;
	}
	case DW_OP_neg:
		push(machine, -pop(machine));
		break;
	case DW_OP_not:
		push(machine, ~pop(machine));
		break;
	case DW_OP_plus_uconst:
		push(machine, cursor_uleb(code));
		push(machine, combine(machine, DW_OP_plus));
		break;
	case DW_OP_skip:
	case DW_OP_bra:
		jump(machine, opcode == DW_OP_skip || pop(machine));
		break;
	case DW_OP_nop:
		break;
	default:
		push(machine, combine(machine, opcode));
	}
}

bool expression_evaluate(struct bytes code, const struct expression_input *input,
                         const uint64_t *initial, uint64_t *ret)
{
	struct machine machine = {.code = cursor_over(code, HOST_BIG_ENDIAN), .input = input};
	if (initial)
		push(&machine, *initial);
	for (size_t steps = 0; cursor_left(&machine.code); steps++) {
		if (steps == STEP_LIMIT)
			return false;
		step(&machine);
	}
	*ret = pop(&machine);
	return !machine.code.failed;
}
