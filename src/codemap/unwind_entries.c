/* Evidence: the ranges of frame description entries. */
#include "binary/frames.h"
#include "codemap/survey.h"

static void claim_entries(struct codemap *map, const struct binary *file, enum frame_source source)
{
	AUTO(frame_table_destroy)
	struct frame_table *table = file ? frame_table_create(file, source) : NULL;
	struct fde fde;
	for (size_t position = 0; table && frame_table_next(table, &position, &fde);) {
		if (survey_owner(map, fde.start))
			continue;
		struct function *function = survey_add_function(map, fde.start, EVIDENCE_UNWIND);
		survey_name_from_symbols(map, function);
		survey_claim(map, function, fde.start, fde.end);
	}
}

void survey_unwind(struct codemap *map)
{
	claim_entries(map, map->sources.binary, FRAMES_EH);
	claim_entries(map, map->sources.binary, FRAMES_DEBUG);
	claim_entries(map, map->sources.debug_file, FRAMES_DEBUG);
}
