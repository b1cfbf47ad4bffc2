/*
 * Finds the cold parts of stripped code, which look like functions until one sees the jumps that
 * tie them to theirs. It looks only at functions as they were surveyed, never at what has been
 * joined since, so the order in which they are asked about does not matter.
 */
#include "base/sorted.h"
#include "codemap/code.h"

/** A jump to another function that is not a plain tail call. */
struct tie {
	struct surveyed *to;
	bool to_entry;
	struct tie *next;
};

static bool is_tie(const struct function *to, uint64_t target, bool conditional)
{
	return to->evidence != EVIDENCE_PLT &&
	       (conditional || target != to->entry || surveyed(to)->is_no_entry);
}

static void add_tie(struct codemap *map, struct surveyed *from, const struct function *to,
                    uint64_t target)
{
	struct tie *tie = arena_alloc(&map->arena, sizeof(*tie));
	*tie = (struct tie){surveyed(to), target == to->entry, from->ties};
	from->ties = tie;
}

static bool is_tied(const struct surveyed *from, const struct function *to)
{
	const struct tie *tie = from->ties;
	while (tie && &tie->to->function != to)
		tie = tie->next;
	return tie;
}

/*
 * Bytes that merely look like a jump hardly ever hit an entry, so those that do are believed. This
 * gives whether they settle the matter: if not, the code must be decoded, which is far slower.
 */
static bool guess_ties(struct codemap *map, struct surveyed *from, struct range range)
{
	const range_vec *code = &map->sources.binary->code;
	AUTO(vec_deinit) guess_vec guesses = {0};
	AUTO(vec_deinit) function_vec unsure = {0};
	map->instructions->guess_references(code_in(map, range), code->at->start,
	                                    vec_last(code)->end, &guesses);
	vec_each (guess, &guesses) {
		if ((guess->control != CONTROL_JUMP && guess->control != CONTROL_BRANCH) ||
		    (guess->target >= range.start && guess->target < range.end))
			continue;
		const struct function *to = survey_owner(map, guess->target);
		if (!to)
			return false;
		if (to == &from->function ||
		    !is_tie(to, guess->target, guess->control == CONTROL_BRANCH))
			continue;
		if (guess->target == to->entry)
			add_tie(map, from, to, guess->target);
		else
			vec_push(&unsure, to);
	}
	/* A jump into the midst of a true function matters only if it comes from a part. */
	enum { LARGEST_FRAMELESS_PART = 1024 };
	bool may_jump_back = from->is_no_entry || range.end - range.start <= LARGEST_FRAMELESS_PART;
	vec_each (to, &unsure)
		if (surveyed(*to)->is_no_entry ? !is_tied(from, *to) : may_jump_back)
			return false;
	return true;
}

static void decode_ties(struct codemap *map, struct surveyed *from, struct range range)
{
	struct code_run run = code_in(map, range);
	for (struct instruction jump; code_next(map, &run, &jump);) {
		struct function *to =
		        instruction_jumps(&jump) ? survey_find(map, jump.target) : NULL;
		if (to && to != &from->function &&
		    is_tie(to, jump.target, jump.control == CONTROL_BRANCH))
			add_tie(map, from, to, jump.target);
	}
}

static const struct tie *ties_of(struct codemap *map, struct surveyed *from)
{
	if (from->ties_known || from->function.runtime != RUNTIME_NATIVE ||
	    from->function.evidence == EVIDENCE_PLT)
		return from->ties;
	from->ties_known = true;
	for (const struct extent *extent = &from->extents; extent; extent = extent->next)
		if (!extent->joined && !guess_ties(map, from, extent->range))
			decode_ties(map, from, extent->range);
	return from->ties;
}

/* A part that starts as a function could is known by a branch to its start. */
static bool leads_to(struct codemap *map, struct surveyed *whole, const struct surveyed *part)
{
	for (const struct tie *tie = whole->is_no_entry ? NULL : ties_of(map, whole); tie;
	     tie = tie->next)
		if (tie->to == part && (part->is_no_entry || tie->to_entry))
			return true;
	return false;
}

/* The last resort, where a linker has reordered FDEs: looks at every function, once. */
static struct surveyed *any_leader(struct codemap *map, const struct surveyed *part)
{
	if (!map->all_ties_known) {
		AUTO(vec_deinit) function_vec functions = {0};
		survey_list_functions(map, &functions);
		vec_each (each, &functions) {
			struct surveyed *from = surveyed(*each);
			for (const struct tie *tie = ties_of(map, from); tie; tie = tie->next)
				if (!from->is_no_entry && !tie->to->leader)
					tie->to->leader = from;
		}
		map->all_ties_known = true;
	}
	return part->leader;
}

/* Some compilers make tail calls with branches, so a branch alone proves nothing. */
static struct surveyed *find_whole(struct codemap *map, struct surveyed *part)
{
	struct surveyed *before = part->described_after;
	if (before && (part->is_no_entry || part->function.entry < before->function.entry) &&
	    leads_to(map, before, part))
		return before;
	const struct tie *back = ties_of(map, part);
	while (back && back->to_entry)
		back = back->next;
	if (back && leads_to(map, back->to, part))
		return back->to;
	return part->is_no_entry ? any_leader(map, part) : NULL;
}

static struct surveyed *seeming_whole(struct codemap *map, struct surveyed *part)
{
	if (part->may_be_part)
		part->seeming_whole = find_whole(map, part);
	part->may_be_part = false;
	return part->seeming_whole;
}

/* A part has no parts. */
static void join_if_part(struct codemap *map, struct surveyed *part)
{
	struct surveyed *whole = part->whole ? NULL : seeming_whole(map, part);
	if (whole && !whole->whole && !seeming_whole(map, whole))
		survey_join(map, &part->function, &whole->function);
}

struct function *survey_whole(struct codemap *map, struct function *function)
{
	struct surveyed *found = surveyed(function);
	if (map->lacks_symbols && map->instructions) {
		join_if_part(map, found);
		found = found->whole ? found->whole : found;
		for (const struct tie *tie = found->parts_known ? NULL : ties_of(map, found); tie;
		     tie = tie->next)
			join_if_part(map, tie->to);
		found->parts_known = true;
	}
	return found->whole ? &found->whole->function : &found->function;
}
