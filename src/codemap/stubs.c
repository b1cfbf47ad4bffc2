/* Evidence: the stubs of procedure linkage tables, decoded to the slot that each jumps through. */
#include "base/map.h"
#include "base/sorted.h"
#include "binary/dynamic.h"
#include "codemap/code.h"

/* Instructions up to a jump: a stub, the table's header, or a stub's way to lazy binding. */
struct piece {
	uint64_t start, end;
	uint64_t slot;                /* or 0 */
	struct relocation relocation; /* of the slot; zeroed if it has none */
	struct function *function;
};

struct stubs {
	struct codemap *map;
	uint64_t got;
	struct dynamic_symbols symbols;
	VEC(struct piece) pieces;
	struct map by_slot;
	struct range slots; /* holds them all */
};

static void add_piece(struct stubs *stubs, struct range range, bool indirect)
{
	struct piece piece = {range.start, range.end};
	if (indirect)
		piece.slot =
		        stubs->map->instructions->jump_slot(code_in(stubs->map, range), stubs->got);
	vec_push(&stubs->pieces, piece);
}

static void split_table(struct stubs *stubs, struct range table)
{
	for (uint64_t start; (start = code_skip_padding(stubs->map, table)) < table.end;) {
		struct code_run run = code_in(stubs->map, (struct range){start, table.end});
		struct instruction instruction;
		do {
			if (!code_next(stubs->map, &run, &instruction))
				return;
		} while (instruction_falls_through(&instruction));
		add_piece(stubs, (struct range){start, run.address}, instruction.indirect);
		table.start = run.address;
	}
}

static void index_slots(struct stubs *stubs)
{
	vec_sort_by(&stubs->pieces, start);
	stubs->slots.start = UINT64_MAX;
	vec_each (piece, &stubs->pieces) {
		if (!piece->slot)
			continue;
		*map_slot(&stubs->by_slot, piece->slot) = piece - stubs->pieces.at;
		stubs->slots.start = MIN(stubs->slots.start, piece->slot);
		stubs->slots.end = MAX(stubs->slots.end, piece->slot + 1);
	}
}

static void match_relocation(const struct relocation *relocation, void *context)
{
	struct stubs *stubs = context;
	if (relocation->place < stubs->slots.start || relocation->place >= stubs->slots.end)
		return;
	uint32_t piece = map_get(&stubs->by_slot, relocation->place);
	if (piece != NO_ID)
		stubs->pieces.at[piece].relocation = *relocation;
}

static const char *target_name(const struct stubs *stubs, const struct relocation *relocation)
{
	const struct codemap *map = stubs->map;
	if (relocation->symbol)
		return symbols_dynamic_name(stubs->symbols, relocation->symbol);
	if (relocation->type != map->instructions->ifunc_reloc)
		return NULL;
	return survey_ifunc_name(map, relocation->addend);
}

static void claim_pieces(struct stubs *stubs)
{
	struct codemap *map = stubs->map;
	vec_each (piece, &stubs->pieces) {
		if (!piece->slot)
			continue;
		piece->function = survey_add_function(map, piece->start, EVIDENCE_PLT);
		piece->function->given_name = target_name(stubs, &piece->relocation);
		/* Until it is bound, the slot leads to the rest of the stub. */
		uint64_t unbound = binary_pointer_at(map->sources.binary, piece->slot);
		struct piece *rest = vec_covering(&stubs->pieces, unbound);
		if (rest && !rest->slot)
			rest->function = piece->function;
	}
	vec_each (piece, &stubs->pieces) {
		if (!piece->function)
			piece->function = survey_add_function(map, piece->start, EVIDENCE_PLT);
		survey_claim(map, piece->function, piece->start, piece->end);
	}
}

static bool is_table(const struct section *section)
{
	return (section->flags & SHF_EXECINSTR) &&
	       (equal(section->name, ".plt") || starts_with(section->name, ".plt.") ||
	        equal(section->name, ".iplt"));
}

void survey_stubs(struct codemap *map)
{
	const struct binary *binary = map->sources.binary;
	struct stubs stubs = {map, dynamic_value(binary, DT_PLTGOT), symbols_dynamic(binary)};
	vec_each (section, &binary->sections)
		if (map->instructions && is_table(section))
			split_table(&stubs, (struct range){section->address,
			                                   section->address + section->size});
	index_slots(&stubs);
	if (stubs.pieces.count)
		relocations_each(binary, match_relocation, &stubs);
	claim_pieces(&stubs);
	vec_deinit(&stubs.pieces);
	map_deinit(&stubs.by_slot);
}
