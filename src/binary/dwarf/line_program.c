#include "binary/dwarf/line_program.h"

#include "binary/dwarf/form.h"

struct machine {
	const struct dw_reader *reader;
	const struct dw_line_program *program;
	struct dw_row state;
	VEC(struct dw_row) rows;
	dw_span_vec sequences;
	size_t first_row; /* of the open sequence */
	uint64_t reached; /* the address of its latest row */
};

static const struct dw_row initial_state = {.file = 1, .line = 1};

static void close_sequence(struct machine *machine, uint64_t end)
{
	size_t first = machine->first_row, count = machine->rows.count - first;
	uint64_t start = count ? machine->rows.at[first].address : end;
	if (start < end && dw_is_code(machine->reader, start))
		vec_push(&machine->sequences, {start, end, pair_key(first, count)});
	else
		machine->rows.count = first;
	machine->first_row = machine->rows.count;
	machine->reached = 0;
}

static inline void add_row(struct machine *machine)
{
	struct dw_row row = machine->state;
	/* Where one sequence spans several sections, the linker may have moved or dropped some. */
	if (row.address < machine->reached)
		close_sequence(machine, machine->reached);
	machine->reached = row.address;
	if (machine->rows.count > machine->first_row) {
		struct dw_row *last = vec_last(&machine->rows);
		if (last->line == row.line && last->file == row.file)
			return;
		machine->rows.count -= last->address == row.address;
	}
	vec_push(&machine->rows, row);
}

static void run_extended(struct machine *machine, struct cursor *in)
{
	struct cursor operands = cursor_part(in, cursor_uleb(in));
	uint8_t opcode = cursor_u8(&operands);
	if (opcode == DW_LNE_end_sequence) {
		close_sequence(machine, machine->state.address);
		machine->state = initial_state;
	} else if (opcode == DW_LNE_set_address) {
		machine->state.address = dw_read_uint(&operands, cursor_left(&operands));
	}
}

static void run_standard(struct machine *machine, struct cursor *in, uint8_t opcode)
{
	const struct dw_line_program *program = machine->program;
	struct dw_row *state = &machine->state;
	switch (opcode) {
	case 0:
		run_extended(machine, in);
		break;
	case DW_LNS_copy:
		add_row(machine);
		break;
	case DW_LNS_advance_pc:
		state->address += cursor_uleb(in) * program->instruction_size;
		break;
	case DW_LNS_advance_line:
		state->line += (uint32_t)cursor_sleb(in);
		break;
	case DW_LNS_set_file:
		state->file = cursor_uleb(in);
		break;
	case DW_LNS_set_column:
		cursor_uleb(in);
		break;
	case DW_LNS_negate_stmt:
		break;
	case DW_LNS_const_add_pc:
		state->address += (UINT8_MAX - program->opcode_base) / program->line_range *
		                  program->instruction_size;
		break;
	case DW_LNS_fixed_advance_pc:
		state->address += cursor_u16(in);
		break;
	default:
		for (size_t left = program->operand_counts.at[opcode - 1]; left; left--)
			cursor_uleb(in);
	}
}

/* What a special opcode adds. Looking it up is several times faster than dividing. */
struct advance {
	uint16_t address;
	int16_t line;
};

static void tabulate(const struct dw_line_program *program, struct advance *advances)
{
	unsigned steps = 0, lines = 0;
	for (unsigned opcode = program->opcode_base; opcode <= UINT8_MAX; opcode++) {
		advances[opcode] = (struct advance){steps * program->instruction_size,
		                                    program->line_base + (int)lines};
		if (++lines == program->line_range) {
			lines = 0;
			steps++;
		}
	}
}

struct dw_rows dw_line_program_run(struct dw_file *file, const struct dw_line_program *program)
{
	struct machine machine = {file->reader, program, initial_state};
	struct cursor in = program->code;
	struct advance advances[UINT8_MAX + 1];
	tabulate(program, advances);
	vec_reserve(&machine.rows, cursor_left(&in) / 8);
	while (cursor_left(&in)) {
		uint8_t opcode = cursor_u8(&in);
		if (opcode < program->opcode_base) {
			run_standard(&machine, &in, opcode);
			continue;
		}
		machine.state.address += advances[opcode].address;
		machine.state.line += advances[opcode].line;
		add_row(&machine);
	}
	if (in.failed || machine.rows.count > machine.first_row)
		dw_file_damaged(file, DEBUG_LINE);
	struct arena *arena = &file->reader->arena;
	struct dw_rows rows = {ARENA_ITEMS(arena, &machine.rows),
	                       dw_spans_settle(arena, &machine.sequences, LOWEST_OWNER_WINS)};
	vec_deinit(&machine.rows);
	vec_deinit(&machine.sequences);
	return rows;
}

const struct dw_row *dw_rows_find(const struct dw_rows *rows, uint64_t address)
{
	const struct dw_span *sequence = vec_covering(&rows->sequences, address);
	if (!sequence)
		return NULL;
	struct {
		const struct dw_row *at;
		size_t count;
	} members = {rows->at + (sequence->owner >> 32), (uint32_t)sequence->owner};
	return vec_floor(&members, address, address);
}
