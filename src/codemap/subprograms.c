/* Evidence: DWARF subprograms, where the symbol table has lost functions. */
#include "base/map.h"
#include "base/sorted.h"
#include "codemap/code.h"

/* With symbols at hand, a smaller gap is padding; looking at each would page in all the code. */
enum { USUAL_ALIGNMENT = 16 };
/* .init and .fini are no larger. */
enum { INIT_SIZE = 64 };

/* Every program has start-up code with labels and no DWARF, which must not cost a search. */
static bool may_hide_subprograms(const struct codemap *map, struct range gap)
{
	if (gap.end - gap.start < USUAL_ALIGNMENT && survey_owner(map, gap.end))
		return false;
	uint64_t start = code_skip_padding(map, gap);
	struct symbol_run labels = survey_symbols_at(map, start);
	const struct range *section = vec_covering(&map->sources.binary->code, gap.start);
	bool whole_section = section->start == gap.start && section->end == gap.end;
	return start < gap.end &&
	       !(labels.count && (labels.at->binding == STB_LOCAL ||
	                          (whole_section && gap.end - gap.start <= INIT_SIZE)));
}

static void claim_subprogram(struct codemap *map, const struct subprogram *subprogram)
{
	struct function *function = survey_owner(map, subprogram->entry);
	if (!function) {
		function = survey_add_function(map, subprogram->entry, EVIDENCE_DEBUG);
		function->given_name =
		        subprogram->linkage_name ? subprogram->linkage_name : subprogram->name;
		survey_name_from_symbols(map, function);
	} else if (function->entry != subprogram->entry || surveyed(function)->whole) {
		return;
	}
	for (size_t i = 0; i < subprogram->range_count; i++)
		survey_claim(map, function, subprogram->ranges[i].start, subprogram->ranges[i].end);
}

/* The end of the first of its ranges that reaches beyond `address`. */
static uint64_t end_after(const struct subprogram *subprogram, uint64_t address)
{
	uint64_t end = UINT64_MAX;
	for (size_t i = 0; i < subprogram->range_count; i++)
		if (subprogram->ranges[i].end > address)
			end = MIN(end, subprogram->ranges[i].end);
	return end;
}

void survey_subprograms(struct codemap *map)
{
	struct debuginfo *info = map->sources.debuginfo;
	AUTO(map_deinit) struct map seen = {0};
	for (struct range gap = {0}; info && survey_next_gap(map, gap.end, &gap);) {
		if (!may_hide_subprograms(map, gap))
			continue;
		struct subprogram found;
		for (uint64_t next = gap.start;
		     next < gap.end && debuginfo_subprogram(info, (struct elf_addr){next},
		                                            (struct elf_addr){gap.end}, &found);
		     next = end_after(&found, next)) {
			uint32_t *state = map_slot(&seen, found.entry);
			if (*state == NO_ID)
				claim_subprogram(map, &found);
			*state = 0;
		}
	}
}
