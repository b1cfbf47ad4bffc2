#include "unwind/emulator.h"

#include "base/map.h"
#include "base/sorted.h"

/* Far more than the largest functions have. */
enum { INSTRUCTION_LIMIT = 1 << 18, CASE_LIMIT = 4096 };

static const struct value unknown = {.base = BASE_UNKNOWN};

struct machine machine_at_start(void)
{
	struct machine machine = {0};
	for (size_t i = 0; i < REGISTER_LIMIT; i++)
		machine.registers[i].base = i;
	return machine;
}

static struct value plus(struct value value, int32_t offset)
{
	if (offset && (!value_is_relative(value) ||
	               __builtin_add_overflow(value.offset, offset, &value.offset)))
		return unknown;
	return value;
}

/* The count, if no slot is there. */
static size_t slot_at(const struct machine *machine, struct value address)
{
	size_t i = 0;
	while (i < machine->slot_count && !value_equal(machine->slots[i].address, address))
		i++;
	return i;
}

struct value machine_load(const struct machine *machine, struct value address)
{
	size_t i = slot_at(machine, address);
	if (i < machine->slot_count)
		return machine->slots[i].value;
	address.loaded = value_is_relative(address);
	return address.loaded ? address : unknown;
}

/* Registers are saved before anything else, so the first slots are the ones that matter. */
static void store(struct machine *machine, struct value address, struct value value)
{
	size_t i = slot_at(machine, address);
	if (!value_is_relative(address) || i == COUNT_OF(machine->slots))
		return;
	machine->slots[i] = (struct slot){address, value};
	machine->slot_count += i == machine->slot_count;
}

static void apply_move(struct machine *machine, const struct move *move)
{
	struct value *registers = machine->registers;
	struct value source = plus(registers[move->base], move->offset);
	if (move->kind == MOVE_STORE)
		store(machine, source,
		      move->value == NO_REGISTER ? unknown : registers[move->value]);
	else if (move->kind == MOVE_LOAD)
		registers[move->value] =
		        value_is_relative(source) ? machine_load(machine, source) : unknown;
	else if (move->kind == MOVE_COPY)
		registers[move->value] = source;
	else if (move->kind == MOVE_CONSTANT)
		registers[move->value] = (struct value){move->offset, BASE_ZERO};
	else if (registers[move->base].base == BASE_ZERO)
		registers[move->value] =
		        plus(registers[move->value], registers[move->base].offset * move->offset);
	else
		registers[move->value] = unknown;
}

static struct effect effect_of_call(const struct emulator *emulator)
{
	const struct register_layout *layout = emulator->layout;
	uint32_t link = layout->link_register == NO_REGISTER ? 0 : 1U << layout->link_register;
	uint32_t kept = layout->preserved | 1U << layout->stack_pointer;
	return (struct effect){.clobbered = emulator->careful_callees ? link : ~kept};
}

static void apply(const struct emulator *emulator, const struct visit *visit,
                  struct machine *machine)
{
	struct effect effect = visit->instruction->control == CONTROL_CALL
	                               ? effect_of_call(emulator)
	                               : emulator->layout->effect(visit->code.bytes);
	for (size_t i = 0; i < effect.move_count; i++)
		apply_move(machine, &effect.moves[i]);
	for (uint32_t left = effect.clobbered; left; left &= left - 1)
		machine->registers[__builtin_ctz(left)] = unknown;
}

struct code_run emulator_code_around(const struct binary *binary, uint64_t address)
{
	const struct range *code = vec_covering(&binary->code, address);
	if (!code)
		return (struct code_run){0};
	return (struct code_run){binary_bytes_at(binary, (struct elf_addr){code->start}),
	                         code->start};
}

struct search {
	const struct emulator *emulator;
	const struct instruction_set *instructions;
	path_vec now, after_call;
	struct map seen;
};

static struct code_run code_from(const struct search *search, uint64_t address, uint64_t size)
{
	const struct code_run *code = &search->emulator->code;
	struct cursor in = cursor_over(code->bytes, false);
	cursor_seek(&in, address - code->address);
	return (struct code_run){cursor_bytes(&in, MIN(size, cursor_left(&in))), address};
}

static bool is_new(struct search *search, uint64_t address)
{
	uint32_t *seen = map_slot(&search->seen, address);
	bool fresh = *seen == NO_ID;
	*seen = 0;
	return fresh;
}

static void branch(struct search *search, const struct path *from, uint64_t target)
{
	if (is_new(search, target))
		vec_push(&search->now, {target, from->machine});
}

static void branch_to_cases(struct search *search, const struct path *path, uint64_t end)
{
	const struct binary *binary = search->emulator->binary;
	struct jump_table table;
	struct code_run run = code_from(search, path->straight_from, end - path->straight_from);
	if (!binary || !search->instructions->jump_table(run, &table) ||
	    (!table.count && !search->emulator->unchecked_tables))
		return;
	struct cursor in =
	        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){table.address}));
	for (uint64_t i = 0; i < CASE_LIMIT && (!table.count || i < table.count); i++) {
		uint64_t target = jump_table_read(&in, &table);
		if (in.failed || (!table.count && !code_from(search, target, 1).bytes.size))
			return;
		branch(search, path, target);
	}
}

/* False if the visitor has seen enough. */
static bool follow(struct search *search, struct path path)
{
	const struct emulator *emulator = search->emulator;
	path.straight_from = path.straight_from ? path.straight_from : path.address;
	for (struct instruction instruction;;) {
		struct code_run rest = code_from(search, path.address, UINT64_MAX);
		if (!rest.bytes.size ||
		    !search->instructions->decode(rest.bytes, rest.address, &instruction))
			return true;
		struct visit visit = {code_from(search, path.address, instruction.size),
		                      &instruction, &path.machine};
		enum verdict verdict = emulator->visit(emulator->context, &visit);
		if (verdict != FOLLOW)
			return verdict == END_PATH;
		apply(emulator, &visit, &path.machine);
		path.address += instruction.size;
		if (instruction_jumps(&instruction))
			branch(search, &path, instruction.target);
		else if (instruction.control == CONTROL_JUMP)
			branch_to_cases(search, &path, path.address);
		if (instruction.control == CONTROL_CALL) {
			vec_push(&search->after_call, path);
			return true;
		}
		if (!instruction_falls_through(&instruction) || !is_new(search, path.address))
			return true;
	}
}

void emulate(const struct emulator *emulator, const struct path *starts, size_t count)
{
	struct search search = {emulator, instruction_set_for(emulator->layout->machine)};
	for (size_t i = 0; i < count; i++)
		branch(&search, &starts[i], starts[i].address);
	while (search.now.count && search.seen.entries.count < INSTRUCTION_LIMIT &&
	       follow(&search, search.now.at[--search.now.count])) {
		if (search.now.count)
			continue;
		vec_each (path, &search.after_call)
			if (is_new(&search, path->address))
				vec_push(&search.now, *path);
		search.after_call.count = 0;
	}
	vec_deinit(&search.now);
	vec_deinit(&search.after_call);
	map_deinit(&search.seen);
}
