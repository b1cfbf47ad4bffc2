#include "analysis/listing/code.h"

#include "analysis/listing/visits.h"
#include "codemap/runtimes/ghc_layout.h"

struct sweep {
	struct program *program;
	const struct instruction_set *set;
	struct arena *arena;
	code_vec *rows;
	struct map targets; /* of the jumps so far */
	bool reached;       /* control flow is known to come to the next row */
};

static void add_row(struct sweep *sweep, struct listing_instruction shown,
                    struct instruction decoded)
{
	shown.target = shown.frame = shown.loop = NO_ID;
	shown.cost = NO_COST;
	vec_push(sweep->rows, {shown, decoded});
}

static void add_data(struct sweep *sweep, uint64_t address, uint32_t size, const char *what)
{
	struct listing_instruction *last =
	        sweep->rows->count ? &vec_last(sweep->rows)->shown : NULL;
	if (last && last->text == what && last->address + last->size == address)
		last->size += size;
	else
		add_row(sweep, (struct listing_instruction){address, size, true, what},
		        (struct instruction){0});
}

/* Bytes that nothing leads to, and that overlap a known instruction, are no instruction. */
static bool is_data(struct sweep *sweep, uint64_t address, const struct instruction *instruction)
{
	sweep->reached |= map_get(&sweep->targets, address) != NO_ID;
	if (sweep->reached)
		return false;
	for (size_t i = 1; i < instruction->size; i++)
		if (map_get(&sweep->targets, address + i) != NO_ID)
			return true;
	return instruction->unlikely;
}

/* Gives the size of what it added. */
static size_t add_instruction(struct sweep *sweep, struct code_run run)
{
	struct instruction decoded;
	if (!sweep->set->decode(run.bytes, run.address, &decoded) ||
	    is_data(sweep, run.address, &decoded)) {
		size_t size = MIN(sweep->set->alignment, run.bytes.size);
		add_data(sweep, run.address, size, "(data)");
		sweep->reached = false;
		return size;
	}
	char text[INSTRUCTION_TEXT_SIZE];
	struct disassembler *disassembler = sweep->program->disassembler;
	struct listing_instruction shown = {
	        .address = run.address,
	        .size = decoded.size,
	        .text = disassembler->spell(disassembler, run, text)
	                        ? arena_string(sweep->arena, text)
	                        : "(unknown instruction)",
	        .target_name = program_name_target(sweep->program, run, &decoded, sweep->arena),
	};
	add_row(sweep, shown, decoded);
	if (instruction_jumps(&decoded))
		*map_slot(&sweep->targets, decoded.target) = 0;
	sweep->reached &= instruction_falls_through(&decoded);
	return decoded.size;
}

static void add_code(struct sweep *sweep, struct range range)
{
	sweep->reached = true;
	while (range.start < range.end) {
		struct bytes bytes =
		        binary_bytes_at(sweep->program->binary, (struct elf_addr){range.start});
		bytes.size = MIN(bytes.size, range.end - range.start);
		if (!bytes.size)
			return;
		range.start += add_instruction(sweep, (struct code_run){bytes, range.start});
	}
}

/* Each point that a Haskell procedure returns to has an info table just before it. */
static void add_haskell(struct sweep *sweep, struct range range)
{
	struct ghc_table table;
	for (uint64_t entry = range.start + 1;
	     (entry = ghc_next_table(sweep->program->binary, entry, range.end, &table)) < range.end;
	     entry++) {
		if (table.start < range.start)
			continue;
		add_code(sweep, (struct range){range.start, table.start});
		add_data(sweep, table.start, entry - table.start, "(info table)");
		range.start = entry;
	}
	add_code(sweep, range);
}

void code_disassemble(struct program *program, const struct function *function, struct arena *arena,
                      code_vec *rows)
{
	struct sweep sweep = {program, instruction_set_for(program->binary->machine), arena, rows};
	AUTO(vec_deinit) range_vec ranges = {0};
	codemap_ranges(function, &ranges);
	vec_each (range, &ranges)
		(function->runtime == RUNTIME_GHC ? add_haskell : add_code)(&sweep, *range);
	map_deinit(&sweep.targets);
}
