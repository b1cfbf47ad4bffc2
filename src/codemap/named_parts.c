/* Gives the parts that compilers split off, such as `f.cold`, to the functions that they name. */
#include <ctype.h>

#include "base/map.h"
#include "codemap/survey.h"

size_t survey_whole_name_length(const char *symbol)
{
	static const char *const suffixes[] = {".cold", ".__part", ".eh"};
	for (const char *dot = strchr(symbol, '.'); dot; dot = strchr(dot + 1, '.')) {
		for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
			if (!starts_with(dot, suffixes[i]))
				continue;
			const char *rest = dot + strlen(suffixes[i]);
			if (rest[0] == '.' && isdigit((unsigned char)rest[1]))
				rest += 1 + strspn(rest + 1, "0123456789");
			if (!*rest)
				return dot - symbol;
		}
	}
	return 0;
}

/* Stand for a unit in the keys of `wholes`. */
#define ANY_UNIT NO_ID
#define GLOBAL 0
/* In place of a value of `wholes`. */
#define AMBIGUOUS (NO_ID - 1)

struct part {
	const struct symbol *symbol;
	uint32_t whole_name;
};

struct search {
	struct codemap *map;
	VEC(struct part) parts;
	struct interner names; /* of the functions that have parts */
	struct map wholes;     /* by name and unit, an index in the map's symbols */
};

static void find_parts(struct search *search)
{
	vec_each (symbol, &search->map->symbols) {
		size_t length = symbol->size && symbol->binding == STB_LOCAL
		                        ? survey_whole_name_length(symbol->name)
		                        : 0;
		if (length)
			vec_push(&search->parts,
			         {symbol, intern_bytes(&search->names, symbol->name, length)});
	}
}

static void add_whole(struct search *search, uint64_t key, const struct symbol *symbol)
{
	const struct symbol *symbols = search->map->symbols.at;
	uint32_t *known = map_slot(&search->wholes, key);
	if (*known == NO_ID)
		*known = symbol - symbols;
	else if (*known != AMBIGUOUS && symbols[*known].address != symbol->address)
		*known = AMBIGUOUS;
}

static void find_wholes(struct search *search)
{
	vec_each (symbol, &search->map->symbols) {
		uint32_t name = interner_find(&search->names, symbol->name);
		if (name == NO_ID || survey_whole_name_length(symbol->name))
			continue;
		add_whole(search, pair_key(name, symbol->unit), symbol);
		add_whole(search, pair_key(name, ANY_UNIT), symbol);
	}
}

static struct function *function_at(const struct codemap *map, uint64_t entry)
{
	struct function *function = survey_owner(map, entry);
	return function && function->entry == entry ? function : NULL;
}

/* Linkers make hidden functions local, and do not always list them with their units. */
static struct function *whole_of(const struct search *search, const struct part *part)
{
	const uint32_t units[] = {part->symbol->unit, GLOBAL, ANY_UNIT};
	uint32_t found = NO_ID;
	for (size_t i = 0; i < COUNT_OF(units) && found == NO_ID; i++)
		found = map_get(&search->wholes, pair_key(part->whole_name, units[i]));
	return found < AMBIGUOUS ? function_at(search->map, search->map->symbols.at[found].address)
	                         : NULL;
}

static bool is_named_part(const struct function *function)
{
	return function->symbol && survey_whole_name_length(function->symbol);
}

void survey_named_parts(struct codemap *map)
{
	struct search search = {map};
	find_parts(&search);
	if (search.parts.count)
		find_wholes(&search);
	vec_each (part, &search.parts) {
		struct function *function = function_at(map, part->symbol->address);
		struct function *whole = whole_of(&search, part);
		if (!function || !is_named_part(function) || surveyed(function)->whole)
			continue;
		surveyed(function)->may_be_part = !whole || is_named_part(whole);
		if (surveyed(function)->may_be_part)
			map->lacks_symbols = true;
		else
			survey_join(map, function, whole);
	}
	vec_deinit(&search.parts);
	interner_deinit(&search.names);
	map_deinit(&search.wholes);
}
