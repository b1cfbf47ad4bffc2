/* The symbols in a binary's code, and which of several at one address names the function. */
#include "base/sorted.h"
#include "codemap/survey.h"

bool survey_is_marker(const struct symbol *symbol)
{
	const char *name = symbol->name;
	return symbol->type == STT_NOTYPE && !symbol->size && name[0] == '$' && name[1] &&
	       strchr("adtx", name[1]) &&
	       (!name[2] || name[2] == '.' || starts_with(name + 2, "rv"));
}

bool survey_place_symbol(const struct binary *binary, const struct section *descriptors,
                         struct symbol *symbol)
{
	if (symbol->section == SHN_UNDEF || symbol->section == SHN_ABS || !*symbol->name ||
	    symbol->type == STT_SECTION || symbol->type == STT_TLS)
		return false;
	uint64_t value = symbol->address;
	if (symbol_is_function(symbol))
		symbol->address = descriptors && value - descriptors->address < descriptors->size
		                          ? binary_pointer_at(binary, value)
		                          : instruction_address(binary->machine, value);
	return vec_covering(&binary->code, symbol->address);
}

void survey_keep_code_symbols(const struct binary *binary, symbol_vec *symbols, symbol_vec *markers)
{
	const struct section *descriptors = binary_section(binary, ".opd");
	size_t kept = 0;
	vec_each (symbol, symbols) {
		if (!survey_place_symbol(binary, descriptors, symbol))
			continue;
		/* NASM makes a label so when its first instruction is spelt with `db`. */
		if (symbol->type == STT_OBJECT && symbol->size == 1)
			symbol->size = 0;
		if (!survey_is_marker(symbol))
			symbols->at[kept++] = *symbol;
		else if (markers)
			vec_push(markers, *symbol);
	}
	symbols->count = kept;
	vec_sort_by(symbols, address);
}

static bool has_lost_symbols(const struct binary *binary)
{
	vec_each (section, &binary->sections)
		if (section->type == SHT_SYMTAB && (section->bytes.size < section->size ||
		                                    section->link >= binary->sections.count ||
		                                    !binary->sections.at[section->link].bytes.size))
			return true;
	return binary->sections_damaged;
}

void survey_gather_symbols(struct codemap *map)
{
	const struct codemap_sources *sources = &map->sources;
	if (has_lost_symbols(sources->binary))
		intern_printf(
		        sources->notes,
		        "%s is damaged: its symbol table cannot be read, so functions lack names",
		        sources->binary->path);
	symbols_read(sources->binary, SHT_SYMTAB, &map->symbols);
	if (!map->symbols.count && sources->debug_file)
		symbols_read(sources->debug_file, SHT_SYMTAB, &map->symbols);
	map->lacks_symbols = !map->symbols.count;
	symbols_read(sources->binary, SHT_DYNSYM, &map->symbols);
	survey_keep_code_symbols(sources->binary, &map->symbols, &map->markers);
	vec_sort_by(&map->markers, address);
}

struct symbol_run symbols_at(const symbol_vec *symbols, uint64_t address)
{
	size_t end = vec_count_up_to(symbols, address, address), first = end;
	while (first > 0 && symbols->at[first - 1].address == address)
		first--;
	return (struct symbol_run){first < end ? &symbols->at[first] : NULL, end - first};
}

struct symbol_run survey_symbols_at(const struct codemap *map, uint64_t address)
{
	return symbols_at(&map->symbols, address);
}

/* Lower is better. The public spelling wins: `read`, which is weak, over `__read`. */
static uint64_t rank(const struct symbol *symbol)
{
	const char *name = symbol->name;
	const uint8_t faults[] = {
	        symbol->type == STT_GNU_IFUNC, /* names what the code chooses, not the code */
	        !symbol->size,
	        symbol->type != STT_FUNC,
	        strpbrk(name, "@.") != NULL, /* a version, or a compiler's private copy */
	        starts_with(name, "_Z") ? 0 : MIN(strspn(name, "_"), 3),
	        symbol->binding == STB_LOCAL ? 2 : symbol->binding == STB_WEAK,
	};
	uint64_t result = 0;
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		result = result << 2 | faults[i];
	return result << 32 | (uint32_t)strlen(name);
}

static int by_preference(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;
	uint64_t rank_a = rank(a), rank_b = rank(b);
	return rank_a != rank_b ? COMPARE(rank_a, rank_b) : strcmp(a->name, b->name);
}

void survey_name_from_symbols(struct codemap *map, struct function *function)
{
	struct symbol_run run = survey_symbols_at(map, function->entry);
	if (!run.count)
		return;
	bool one_name = run.count == 1 || (run.count == 2 && equal(run.at[0].name, run.at[1].name));
	if (!one_name) {
		vec_sort(&run, by_preference);
		function->aliases = arena_alloc(&map->arena, run.count * sizeof(char *));
		function->alias_count = 0;
		for (size_t i = 1; i < run.count; i++)
			if (!equal(run.at[i].name, run.at[i - 1].name))
				function->aliases[function->alias_count++] = run.at[i].name;
	}
	function->symbol = run.at[0].name;
	vec_each (symbol, &run)
		if (symbol->file && !function->file && equal(symbol->name, function->symbol))
			function->file = symbol->file;
}

const char *survey_ifunc_name(const struct codemap *map, uint64_t resolver)
{
	struct symbol_run run = survey_symbols_at(map, resolver);
	const struct symbol *best = NULL;
	vec_each (symbol, &run)
		if (symbol->type == STT_GNU_IFUNC && (!best || by_preference(symbol, best) < 0))
			best = symbol;
	return best ? best->name : NULL;
}
