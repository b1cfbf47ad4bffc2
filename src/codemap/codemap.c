#include "base/sorted.h"
#include "codemap/survey.h"

static void (*const passes[])(struct codemap *map) = {
        survey_go,          survey_ghc,         survey_stubs,  survey_symbols,
        survey_named_parts, survey_subprograms, survey_unwind, survey_marked_data,
};

struct extent {
	struct range range;
	struct extent *next;
};

/* Every function of a map is one of these. */
struct surveyed {
	struct function function;
	struct extent extents; /* in no order; the first is empty until it owns something */
};

struct function *survey_add_function(struct codemap *map, uint64_t entry, enum evidence evidence)
{
	struct surveyed *surveyed = arena_alloc(&map->arena, sizeof(*surveyed));
	surveyed->function.entry = entry;
	surveyed->function.evidence = evidence;
	return &surveyed->function;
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

static void add_extent(struct codemap *map, struct function *function, struct range range)
{
	struct extent *first = &((struct surveyed *)function)->extents;
	if (function->size) {
		struct extent *moved = arena_alloc(&map->arena, sizeof(*moved));
		*moved = *first;
		first->next = moved;
	}
	first->range = range;
	function->size += range.end - range.start;
}

void survey_grant(struct codemap *map, claim_vec *claims, struct claim claim)
{
	vec_push(claims, claim);
	if (claim.function)
		add_extent(map, claim.function, (struct range){claim.start, claim.end});
}

void survey_join(struct codemap *map, struct function *part, struct function *whole)
{
	for (const struct extent *extent = &((struct surveyed *)part)->extents;
	     extent && part->size; extent = extent->next) {
		vec_floor(&map->partition, start, extent->range.start)->function = whole;
		add_extent(map, whole, extent->range);
	}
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
	suspects_deinit(&map->suspects);
	vec_deinit(&map->symbols);
	vec_deinit(&map->markers);
	vec_deinit(&map->partition);
	vec_deinit(&map->pending);
	arena_deinit(&map->arena);
	free(map);
}

const struct function *codemap_find(struct codemap *map, struct elf_addr address)
{
	const struct claim *claim = vec_covering(&map->partition, address.value);
	if (!claim)
		return gaps_owner(map, address.value);
	if (claim->function)
		suspects_examine(map, claim->function);
	return claim->function;
}

static int by_entry(const void *left, const void *right)
{
	const struct function *const *a = left, *const *b = right;
	return COMPARE((*a)->entry, (*b)->entry);
}

void survey_list_functions(const claim_vec *claims, function_vec *functions)
{
	vec_each (claim, claims) {
		const struct surveyed *owner = (struct surveyed *)claim->function;
		if (owner && owner->extents.range.start == claim->start)
			vec_push(functions, claim->function);
	}
}

void codemap_functions(struct codemap *map, function_vec *functions)
{
	suspects_examine_all(map);
	survey_list_functions(&map->partition, functions);
	gaps_list_functions(map, functions);
	vec_sort(functions, by_entry);
}

void codemap_ranges(const struct function *function, range_vec *ranges)
{
	ranges->count = 0;
	for (const struct extent *extent = &((const struct surveyed *)function)->extents; extent;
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
