/* Evidence: the table of functions that Go's runtime keeps. */
#include "binary/go_table.h"
#include "codemap/survey.h"

void survey_go(struct codemap *map)
{
	const struct go_table *table = map->sources.go;
	if (!table) {
		if (go_is_present(map->sources.binary))
			intern_printf(
			        map->sources.notes,
			        "%s: its Go function table is damaged or from before Go 1.18, so "
			        "only its symbols can name its code",
			        path_name(map->sources.binary->path));
		return;
	}
	struct go_function found;
	for (size_t i = 0; i < go_table_count(table); i++) {
		if (!go_table_function(table, i, &found))
			continue;
		struct function *function = survey_add_function(map, found.entry, EVIDENCE_RUNTIME);
		function->runtime = RUNTIME_GO;
		function->given_name = found.name;
		survey_name_from_symbols(map, function);
		survey_claim(map, function, found.entry, go_function_end(table, &found));
	}
}
