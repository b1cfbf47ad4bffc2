#include "base/sorted.h"
#include "codemap/survey.h"

static void (*const passes[])(struct codemap *map) = {
        survey_go,
        survey_ghc,
        survey_symbols,
        survey_unwind,
};

struct function *survey_add_function(struct codemap *map, uint64_t entry, enum evidence evidence)
{
	struct function *function = arena_alloc(&map->arena, sizeof(*function));
	function->entry = entry;
	function->evidence = evidence;
	return function;
}

void survey_claim(struct codemap *map, struct function *function, uint64_t start, uint64_t end)
{
	const struct range *code = vec_covering(&map->sources.binary->code, start);
	if (code && end > start)
		vec_push(&map->pending, {start, MIN(end, code->end), function});
}

struct function *survey_owner(const struct codemap *map, uint64_t address)
{
	const struct claim *claim = vec_covering(&map->partition, address);
	return claim ? claim->function : NULL;
}

static void settle_claims(struct codemap *map)
{
	if (!map->pending.count)
		return;
	vec_sort_by(&map->pending, start);
	AUTO(vec_deinit) claim_vec earlier = map->partition;
	map->partition = (claim_vec){0};
	size_t next = 0;
	uint64_t reached = 0;
	vec_each (claim, &map->pending) {
		for (reached = MAX(reached, claim->start); reached < claim->end;) {
			if (next < earlier.count && earlier.at[next].start <= reached) {
				reached = MAX(reached, earlier.at[next].end);
				vec_push(&map->partition, earlier.at[next++]);
				continue;
			}
			uint64_t end = next < earlier.count
			                       ? MIN(claim->end, earlier.at[next].start)
			                       : claim->end;
			vec_push(&map->partition, {reached, end, claim->function});
			claim->function->size += end - reached;
			reached = end;
		}
	}
	while (next < earlier.count)
		vec_push(&map->partition, earlier.at[next++]);
	map->pending.count = 0;
}

static void gather_symbols(struct codemap *map)
{
	const struct codemap_sources *sources = &map->sources;
	symbols_read(sources->binary, SHT_SYMTAB, &map->symbols);
	if (!map->symbols.count && sources->debug_file)
		symbols_read(sources->debug_file, SHT_SYMTAB, &map->symbols);
	symbols_read(sources->binary, SHT_DYNSYM, &map->symbols);
	size_t kept = 0;
	vec_each (symbol, &map->symbols)
		if (symbol->section != SHN_UNDEF && symbol->section != SHN_ABS && *symbol->name &&
		    symbol->type != STT_SECTION && symbol->type != STT_TLS &&
		    vec_covering(&sources->binary->code, symbol->address))
			map->symbols.at[kept++] = *symbol;
	map->symbols.count = kept;
	vec_sort_by(&map->symbols, address);
}

struct codemap *codemap_create(const struct codemap_sources *sources)
{
	struct codemap *map = NEW(struct codemap);
	map->sources = *sources;
	gather_symbols(map);
	for (size_t i = 0; i < COUNT_OF(passes); i++) {
		passes[i](map);
		settle_claims(map);
	}
	return map;
}

void codemap_destroy(struct codemap *map)
{
	vec_deinit(&map->symbols);
	vec_deinit(&map->partition);
	vec_deinit(&map->pending);
	arena_deinit(&map->arena);
	free(map);
}

const struct function *codemap_find(struct codemap *map, struct elf_addr address)
{
	return survey_owner(map, address.value);
}
