/* Evidence: the ranges of frame description entries. */
#include "base/sorted.h"
#include "binary/frames.h"
#include "codemap/code.h"

static struct function *add_function(struct codemap *map, uint64_t entry)
{
	struct function *function = survey_add_function(map, entry, EVIDENCE_UNWIND);
	survey_name_from_symbols(map, function);
	if (function->symbol)
		function->evidence = EVIDENCE_LABEL;
	else
		map->lacks_symbols = surveyed(function)->may_be_part = true;
	return function;
}

/* Assembly may describe several functions in one entry. */
static void claim_by_labels(struct codemap *map, struct claim claim)
{
	size_t next = vec_count_up_to(&map->symbols, address, claim.start);
	for (; next < map->symbols.count && map->symbols.at[next].address < claim.end; next++) {
		const struct symbol *symbol = &map->symbols.at[next];
		if (symbol->size)
			break;
		if (symbol->type != STT_FUNC || symbol->address == claim.start)
			continue;
		survey_claim(map, claim.function, claim.start, symbol->address);
		claim.start = symbol->address;
		claim.function = add_function(map, claim.start);
	}
	survey_claim(map, claim.function, claim.start, claim.end);
}

/* Gives the function that starts there, or NULL. */
static struct function *claim_entry(struct codemap *map, const struct fde *fde)
{
	struct claim claim = {fde->start, fde->end};
	/* A signal trampoline's entry starts early on purpose, and some in assembly by mistake. */
	if (fde->cie.signal_frame ||
	    (!survey_owner(map, claim.start) && survey_owner(map, claim.end - 1)))
		claim.start = code_skip_padding(map, (struct range){claim.start, claim.end});
	const struct claim *earlier = vec_covering(&map->partition, claim.start);
	if (!earlier) {
		claim.function = add_function(map, claim.start);
		claim_by_labels(map, claim);
	} else if (earlier->function && earlier->function->entry == claim.start &&
	           earlier->function->evidence == EVIDENCE_SYMBOL) {
		claim.function = earlier->function;
		if (earlier->end < claim.end &&
		    !surveyed(claim.function)->whole) /* its symbol is too short */
			claim_by_labels(map, claim);
	}
	return claim.function;
}

static void claim_entries(struct codemap *map, const struct binary *file, enum frame_source source)
{
	AUTO(frame_table_destroy)
	struct frame_table *table = file ? frame_table_create(file, source) : NULL;
	struct fde fde;
	struct function *previous = NULL;
	for (size_t position = 0; table && frame_table_next(table, &position, &fde);) {
		struct function *function = claim_entry(map, &fde);
		if (function && surveyed(function)->may_be_part) {
			surveyed(function)->described_after = surveyed(previous);
			surveyed(function)->is_no_entry = fde_starts_in_frame(&fde);
		}
		previous = function;
	}
	survey_settle(map);
}

void survey_unwind(struct codemap *map)
{
	claim_entries(map, map->sources.binary, FRAMES_EH);
	claim_entries(map, map->sources.binary, FRAMES_DEBUG);
	claim_entries(map, map->sources.debug_file, FRAMES_DEBUG);
}
