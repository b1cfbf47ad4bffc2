/* Evidence: symbols that have a size. */
#include "codemap/code.h"

/* Assembly keeps tables in .text and types them OBJECT, but some compilers type code so too. */
static bool holds_code(const struct codemap *map, struct symbol_run run, struct range range)
{
	vec_each (symbol, &run)
		if (symbol->type != STT_OBJECT && symbol->size)
			return true;
	return !map->instructions || ends_with(run.at->name, "_info") ||
	       code_is_plausible(map, range);
}

/* Claims up to `limit` for the open symbols, the last of which is the innermost. */
static void claim_open(struct codemap *map, claim_vec *open, uint64_t reached, uint64_t limit)
{
	while (open->count) {
		const struct claim *inner = vec_last(open);
		survey_claim(map, inner->function, reached, MIN(inner->end, limit));
		if (inner->end > limit)
			return;
		reached = MAX(reached, inner->end);
		open->count--;
	}
}

void survey_symbols(struct codemap *map)
{
	AUTO(vec_deinit) claim_vec open = {0};
	uint64_t reached = 0;
	for (size_t next = 0; next < map->symbols.count;) {
		struct symbol_run run = {&map->symbols.at[next]};
		uint64_t start = run.at->address, size = 0;
		for (; next < map->symbols.count && map->symbols.at[next].address == start;
		     next++) {
			size = MAX(size, map->symbols.at[next].size);
			run.count++;
		}
		struct claim claim = {start, start + MIN(size, UINT64_MAX - start)};
		if (!size || survey_owner(map, start))
			continue;
		if (holds_code(map, run, (struct range){claim.start, claim.end})) {
			claim.function = survey_add_function(map, start, EVIDENCE_SYMBOL);
			survey_name_from_symbols(map, claim.function);
		}
		claim_open(map, &open, reached, start);
		vec_push(&open, claim);
		reached = start;
	}
	claim_open(map, &open, reached, UINT64_MAX);
}

/* Inside a function, marked data is its literal pool and stays with it. */
void survey_marked_data(struct codemap *map)
{
	for (size_t i = 0; i < map->markers.count; i++) {
		const struct symbol *marker = &map->markers.at[i];
		if (marker->name[1] == 'd')
			survey_claim_data(map, marker->address,
			                  i + 1 < map->markers.count ? marker[1].address
			                                             : UINT64_MAX);
	}
}
