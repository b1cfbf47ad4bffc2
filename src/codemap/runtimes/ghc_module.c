/*
 * A module's code is contiguous, so a procedure between two symbols of one module is in it. In a
 * gap between two modules, references decide: only its own module can refer to a local procedure.
 * What neither side refers to most often belongs to the later module, as GHC puts a procedure
 * before its users.
 */
#include "codemap/runtimes/ghc_module.h"

#include "base/sorted.h"
#include "codemap/runtimes/ghc_layout.h"
#include "codemap/runtimes/ghc_symbol.h"
#include "codemap/survey.h"

/* Procedures up to `last_before` are proven to be in the module before, and those from
 * `first_after` in the one after. */
struct ghc_gap {
	struct bytes before, after;
	uint64_t last_before, first_after;
};

/* The nearest code on one side that has a name. */
struct side {
	struct bytes module; /* empty if that code is not from a Haskell module */
	struct bytes prefix; /* of its symbols: the package and the module */
	struct range code;   /* from its first symbol to the end of its last */
};

static bool same_text(struct bytes a, struct bytes b)
{
	return a.size == b.size && (!a.size || memcmp(a.at, b.at, a.size) == 0);
}

static struct bytes prefix_of(const struct symbol *symbol, struct ghc_symbol parsed)
{
	if (parsed.kind != GHC_SYMBOL_EXPORTED)
		return (struct bytes){0};
	const uint8_t *name = (const uint8_t *)symbol->name;
	return (struct bytes){name, parsed.module.at + parsed.module.size - name};
}

static bool is_landmark(const struct symbol *symbol, struct ghc_symbol parsed)
{
	return parsed.kind != GHC_SYMBOL_INTERNAL && parsed.kind != GHC_SYMBOL_EXPOSED &&
	       (symbol->size || symbol->type == STT_FUNC);
}

/* The index of the first landmark from `i` on, by steps of 1 or -1; out of range if none is. */
static size_t next_landmark(const symbol_vec *symbols, size_t i, int step)
{
	while (i < symbols->count &&
	       !is_landmark(&symbols->at[i], ghc_symbol_parse(symbols->at[i].name)))
		i += step;
	return i;
}

static struct side side_from(const symbol_vec *symbols, size_t i, int step)
{
	struct side side = {.code = {UINT64_MAX, 0}};
	for (; (i = next_landmark(symbols, i, step)) < symbols->count; i += step) {
		const struct symbol *symbol = &symbols->at[i];
		struct ghc_symbol parsed = ghc_symbol_parse(symbol->name);
		struct bytes prefix = prefix_of(symbol, parsed);
		if (side.module.size && !same_text(prefix, side.prefix))
			break;
		side.code.start = MIN(side.code.start, symbol->address);
		side.code.end = MAX(side.code.end, symbol->address + symbol->size);
		if (!prefix.size)
			break;
		side.module = parsed.module;
		side.prefix = prefix;
	}
	return side;
}

struct search {
	const struct codemap *map;
	struct range gap;
	struct range
	        found; /* from the lowest entry that is referred to, to the highest one's end */
};

static void consider_entry(struct search *search, uint64_t target)
{
	if (target < search->gap.start || target >= search->gap.end)
		return;
	const struct function *function = survey_owner(search->map, target);
	if (function && function->entry == target && function->runtime == RUNTIME_GHC) {
		search->found.start = MIN(search->found.start, target);
		search->found.end = MAX(search->found.end, target + function->size);
	}
}

static uint64_t word_at(const struct binary *binary, uint64_t address)
{
	struct cursor in =
	        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){address}));
	return cursor_u64(&in);
}

/* A reference is to a procedure's entry, or to a static closure, whose first word is the entry. */
static void consider(struct search *search, uint64_t target)
{
	const struct binary *binary = search->map->sources.binary;
	if (vec_covering(&binary->code, target))
		consider_entry(search, target);
	else
		consider_entry(search, word_at(binary, target - target % GHC_ALIGNMENT));
}

static void search_code(struct search *search, struct range code)
{
	const struct binary *binary = search->map->sources.binary;
	struct bytes bytes = binary_bytes_at(binary, (struct elf_addr){code.start});
	bytes.size = MIN(bytes.size, code.end - code.start);
	for (size_t i = 2; i + 4 <= bytes.size; i++) {
		int32_t field;
		memcpy(&field, bytes.at + i, 4);
		uint8_t before = bytes.at[i - 1];
		if (before == 0xe9 || (before & 0xc7) == 5 ||
		    (bytes.at[i - 2] == 0x0f && before >> 4 == 8))
			consider(search, code.start + i + 4 + field);
		if (binary->type == ET_EXEC)
			consider(search, (uint32_t)field);
	}
}

/* Widens `code` into the gap for as long as it refers to procedures there. */
static struct range with_referred(const struct codemap *map, struct range code, struct range gap)
{
	struct search search = {map, gap, code};
	for (struct range fresh = code; fresh.start < fresh.end; code = search.found) {
		search_code(&search, fresh);
		fresh = search.found.start < code.start
		                ? (struct range){search.found.start, code.start}
		                : (struct range){code.end, search.found.end};
	}
	return code;
}

static struct ghc_gap survey_gap(const struct codemap *map, size_t symbols_below)
{
	struct side before = side_from(&map->symbols, symbols_below - 1, -1);
	struct side after = side_from(&map->symbols, symbols_below, 1);
	struct ghc_gap gap = {before.module, after.module, 0, UINT64_MAX};
	struct range between = {before.code.end, after.code.start};
	if (before.module.size)
		gap.last_before = with_referred(map, before.code, between).end - 1;
	if (after.module.size)
		gap.first_after = with_referred(map, after.code, between).start;
	return gap;
}

static struct ghc_symbol parse_at(const symbol_vec *symbols, size_t i)
{
	return i < symbols->count ? ghc_symbol_parse(symbols->at[i].name) : (struct ghc_symbol){0};
}

struct ghc_home ghc_module_of(struct ghc_modules *modules, const struct codemap *map,
                              struct elf_addr entry)
{
	const symbol_vec *symbols = &map->symbols;
	size_t below = vec_count_up_to(symbols, address, entry.value);
	size_t next = next_landmark(symbols, below, 1);
	struct bytes before = parse_at(symbols, next_landmark(symbols, below - 1, -1)).module;
	if (same_text(before, parse_at(symbols, next).module))
		return (struct ghc_home){before};

	uint32_t *id = map_slot(&modules->gap_by_symbol, next);
	if (*id == NO_ID) {
		*id = modules->gaps.count;
		vec_push(&modules->gaps, survey_gap(map, next));
	}
	const struct ghc_gap *gap = &modules->gaps.at[*id];
	bool in_before = entry.value <= gap->last_before,
	     in_after = entry.value >= gap->first_after;
	if (in_before != in_after)
		return (struct ghc_home){in_before ? gap->before : gap->after};
	return (struct ghc_home){gap->after.size ? gap->after : gap->before, .inferred = true};
}

void ghc_modules_deinit(struct ghc_modules *modules)
{
	vec_deinit(&modules->gaps);
	map_deinit(&modules->gap_by_symbol);
}
