/* Evidence: symbols that have a size. */
#include "base/sorted.h"
#include "codemap/survey.h"

void survey_name_from_symbols(struct codemap *map, struct function *function)
{
	const struct symbol *symbol = vec_floor(&map->symbols, address, function->entry);
	if (symbol && symbol->address == function->entry) {
		function->symbol = symbol->name;
		function->file = symbol->file;
	}
}

void survey_symbols(struct codemap *map)
{
	vec_each (symbol, &map->symbols) {
		if (!symbol->size)
			continue;
		struct function *function =
		        survey_add_function(map, symbol->address, EVIDENCE_SYMBOL);
		survey_name_from_symbols(map, function);
		survey_claim(map, function, symbol->address, symbol->address + symbol->size);
	}
}
