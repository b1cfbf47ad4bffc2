#include "base/sorted.h"
#include "codemap/survey.h"

static void (*const passes[])(struct codemap *map) = {
        survey_go,          survey_ghc,         survey_stubs,  survey_symbols,
        survey_named_parts, survey_subprograms, survey_unwind, survey_marked_data,
};

struct function *survey_add_function(struct codemap *map, uint64_t entry, enum evidence evidence)
{
	struct surveyed *added = arena_alloc(&map->arena, sizeof(*added));
	added->function.entry = entry;
	added->function.evidence = evidence;
	return &added->function;
}

void survey_claim(struct codemap *map, struct function *function, uint64_t start, uint64_t end)
{
	const struct range *code = vec_covering(&map->sources.binary->code, start);
	if (code && end > start)
		vec_push(&map->pending, {start, MIN(end, code->end), function});
}

void survey_claim_data(struct codemap *map, uint64_t start, uint64_t end)
{
	survey_claim(map, NULL, start, end);
}

struct function *survey_owner(const struct codemap *map, uint64_t address)
{
	const struct claim *claim = vec_covering(&map->partition, address);
	return claim ? claim->function : NULL;
}

static void add_extent(struct codemap *map, struct function *function, struct extent extent)
{
	struct extent *first = &surveyed(function)->extents;
	if (function->size) {
		struct extent *added = arena_alloc(&map->arena, sizeof(*added));
		*added = extent;
		added->next = first->next;
		first->next = added;
	} else {
		*first = extent;
	}
	function->size += extent.range.end - extent.range.start;
}

void survey_grant(struct codemap *map, claim_vec *claims, struct claim claim)
{
	vec_push(claims, claim);
	if (claim.function)
		add_extent(map, claim.function, (struct extent){{claim.start, claim.end}});
}

void survey_join(struct codemap *map, struct function *part, struct function *whole)
{
	surveyed(part)->whole = surveyed(whole);
	for (const struct extent *extent = &surveyed(part)->extents; extent; extent = extent->next)
		add_extent(map, whole, (struct extent){extent->range, .joined = true});
}

void survey_settle(struct codemap *map)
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
			survey_grant(map, &map->partition,
			             (struct claim){reached, end, claim->function});
			reached = end;
		}
	}
	while (next < earlier.count)
		vec_push(&map->partition, earlier.at[next++]);
	map->pending.count = 0;
}

struct codemap *codemap_create(const struct codemap_sources *sources)
{
	struct codemap *map = NEW(struct codemap);
	map->sources = *sources;
	map->instructions = instruction_set_for(sources->binary->machine);
	survey_gather_symbols(map);
	for (size_t i = 0; i < COUNT_OF(passes); i++) {
		passes[i](map);
		survey_settle(map);
	}
	return map;
}

void codemap_destroy(struct codemap *map)
{
	if (map->gaps)
		gaps_destroy(map->gaps);

	vec_deinit(&map->symbols);
	vec_deinit(&map->markers);
	vec_deinit(&map->partition);
	vec_deinit(&map->pending);
	arena_deinit(&map->arena);
	free(map);
}

struct function *survey_find(struct codemap *map, uint64_t address)
{
	const struct claim *claim = vec_covering(&map->partition, address);
	return claim ? claim->function : gaps_owner(map, address);
}

const struct function *codemap_find(struct codemap *map, struct elf_addr address)
{
	struct function *function = survey_find(map, address.value);
	return function ? survey_whole(map, function) : NULL;
}

static int by_entry(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;
	return COMPARE((*a)->entry, (*b)->entry);
}

static void list_owners(const claim_vec *claims, function_vec *functions)
{
	vec_each (claim, claims)
		if (claim->function &&
		    surveyed(claim->function)->extents.range.start == claim->start)
			vec_push(functions, claim->function);
}

void survey_list_functions(struct codemap *map, function_vec *functions)
{
	AUTO(vec_deinit) claim_vec recovered = {0};
	gaps_list_claims(map, &recovered);
	list_owners(&map->partition, functions);
	list_owners(&recovered, functions);
	vec_sort(functions, by_entry);
}

void codemap_functions(struct codemap *map, function_vec *functions)
{
	AUTO(vec_deinit) function_vec all = {0};
	survey_list_functions(map, &all);
	vec_each (each, &all)
		if (survey_whole(map, &surveyed(*each)->function) == *each)
			vec_push(functions, *each);
}

void codemap_ranges(const struct function *function, range_vec *ranges)
{
	ranges->count = 0;
	for (const struct extent *extent = &surveyed(function)->extents; extent;
	     extent = extent->next)
		vec_push(ranges, extent->range);
	vec_sort_by(ranges, start);
	size_t kept = 0;
	vec_each (range, ranges) {
		if (kept && ranges->at[kept - 1].end == range->start)
			ranges->at[kept - 1].end = range->end;
		else
			ranges->at[kept++] = *range;
	}
	ranges->count = kept;
}
