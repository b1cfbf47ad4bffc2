/*
 * What leads into the gaps. Decoding a whole binary would take too long, so its bytes are scanned
 * for what looks like a reference, and only the functions with such bytes are decoded.
 */
#include "base/sorted.h"
#include "codemap/flow/flow.h"

struct search {
	const struct codemap *map;
	const range_vec *gaps;
	struct range all; /* holds the gaps */
	reference_vec *found;
	guess_vec guesses;
};

static inline void add(struct search *search, uint64_t target, uint8_t mark)
{
	if (target >= search->all.start && target < search->all.end &&
	    vec_covering(search->gaps, target))
		vec_push(search->found, {target, mark});
}

static void guess(struct search *search, struct range code)
{
	search->guesses.count = 0;
	search->map->instructions->guess_references(code_in(search->map, code), search->all.start,
	                                            search->all.end, &search->guesses);
}

static uint8_t mark_of(enum control control)
{
	return control == CONTROL_BRANCH ? MARK_BRANCHED : MARK_TAKEN;
}

static void search_function(struct search *search, struct range code)
{
	bool may_leave = false;
	guess(search, code);
	vec_each (guess, &search->guesses) {
		if (guess->control != CONTROL_NEXT)
			may_leave |= vec_covering(search->gaps, guess->target) != NULL;
		else
			add(search, guess->target, MARK_TAKEN);
	}
	if (!may_leave)
		return;
	struct code_run run = code_in(search->map, code);
	for (struct instruction instruction; code_next(search->map, &run, &instruction);)
		if (instruction.target)
			add(search, instruction.target,
			    instruction.control == CONTROL_CALL ? MARK_ENTRY
			                                        : mark_of(instruction.control));
}

/* Where the instructions of another gap start is not known, so its calls remain guesses. */
static void search_gap(struct search *search, struct range gap)
{
	guess(search, gap);
	vec_each (guess, &search->guesses)
		if (guess->control == CONTROL_NEXT || guess->target < gap.start ||
		    guess->target >= gap.end)
			add(search, guess->target, mark_of(guess->control));
}

static void search_words(struct search *search, uint64_t start, uint64_t end)
{
	const struct binary *binary = search->map->sources.binary;
	struct cursor in =
	        binary_cursor(binary, code_in(search->map, (struct range){start, end}).bytes);
	cursor_skip(&in, -start % binary->pointer_size);
	while (cursor_left(&in))
		add(search, binary->pointer_size == 8 ? cursor_u64(&in) : cursor_u32(&in),
		    MARK_POINTED);
}

/*
 * Relocations and the dynamic section are loaded too, so their pointers are found as well. Where a
 * binary can be loaded anywhere, the rest of its read-only data holds only numbers.
 */
static void search_data(struct search *search)
{
	const struct binary *binary = search->map->sources.binary;
	bool is_moved = binary->type == ET_DYN && binary->sections.count;
	vec_each (section, &binary->sections)
		if (is_moved && section->type == SHT_RELA && (section->flags & SHF_ALLOC))
			search_words(search, section->address, section->address + section->size);
	uint64_t reached = 0;
	vec_each (segment, &binary->segments) {
		if (segment->type != PT_LOAD || (is_moved && !(segment->flags & PF_W)))
			continue;
		uint64_t end = segment->address + segment->file_size;
		reached = MAX(reached, segment->address);
		size_t next = vec_count_up_to(&binary->code, end, reached);
		for (; next < binary->code.count && binary->code.at[next].start < end; next++) {
			search_words(search, reached, binary->code.at[next].start);
			reached = binary->code.at[next].end;
		}
		search_words(search, reached, end);
		reached = MAX(reached, end);
	}
}

/* A local label with no type may be no more than a place within a function. */
static void add_labels(struct search *search)
{
	vec_each (symbol, &search->map->symbols)
		add(search, symbol->address,
		    MARK_LABEL | (symbol_is_function(symbol) ? MARK_ENTRY : 0));
}

void flow_find_references(const struct codemap *map, const range_vec *gaps, reference_vec *ret)
{
	struct search search = {map, gaps, {gaps->at->start, vec_last(gaps)->end}, ret};
	vec_each (claim, &map->partition)
		if (claim->function)
			search_function(&search, (struct range){claim->start, claim->end});
	vec_each (gap, gaps)
		search_gap(&search, *gap);
	search_data(&search);
	add_labels(&search);
	add(&search, map->sources.binary->entry, MARK_ENTRY);
	vec_sort_by(ret, target);
	vec_deinit(&search.guesses);
}
