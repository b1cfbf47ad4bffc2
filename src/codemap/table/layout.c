#include "codemap/table/layout.h"

#include "base/sorted.h"

void layout_ranges(struct codemap *map, claim_vec *ranges)
{
	AUTO(vec_deinit) function_vec functions = {0};
	AUTO(vec_deinit) range_vec own = {0};
	codemap_functions(map, &functions);
	vec_each (each, &functions) {
		struct function *function = (struct function *)*each;
		codemap_ranges(function, &own);
		vec_each (range, &own) {
			if (range->start < function->entry && function->entry < range->end) {
				vec_push(ranges, {range->start, function->entry, function});
				range->start = function->entry;
			}
			vec_push(ranges, {range->start, range->end, function});
		}
	}
	vec_sort_by(ranges, start);
}

bool layout_names(const claim_vec *ranges, const struct symbol *symbol,
                  const struct function *function)
{
	if (symbol->address == function->entry)
		return true;
	const struct claim *range = vec_covering(ranges, symbol->address);
	return range && range->function == function && symbol->size &&
	       survey_whole_name_length(symbol->name);
}

void layout_read_table(const struct binary *binary, symbol_vec *symbols)
{
	symbols_read(binary, SHT_SYMTAB, symbols);
	if (!symbols->count)
		symbols_read(binary, SHT_DYNSYM, symbols);
}
