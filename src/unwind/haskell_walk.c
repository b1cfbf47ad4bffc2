#include "codemap/runtimes/ghc_layout.h"
#include "unwind/haskell.h"

enum {
	WORD = 8,
	/* Arguments that did not fit in registers lie above the first frame. */
	ARGUMENT_LIMIT = 64,
	/* In a chunk of stack, which is an StgStack: its own top. */
	CHUNK_TOP = 2 * WORD,
	/* A RET_FUN frame holds its size and a function before the arguments. */
	RET_FUN_HEADER = 3 * WORD,
	CACHE_SIZE = 64,
};

/* A deep stack is the same few frames over and over. */
struct walker {
	struct walk *walk;
	struct {
		uint64_t address;
		struct site site;
	} cache[CACHE_SIZE];
};

static bool read_word(const struct walker *walker, uint64_t address, uint64_t *ret)
{
	return thread_memory_read(walker->walk->memory, address, WORD, ret);
}

/* NULL if no frame starts at `top`. */
static inline const struct site *frame_at(struct walker *walker, uint64_t top)
{
	uint64_t address;
	if (!read_word(walker, top, &address) || !address || address % GHC_ALIGNMENT)
		return NULL;
	__auto_type cached = &walker->cache[address / GHC_ALIGNMENT % CACHE_SIZE];
	if (cached->address != address) {
		cached->address = address;
		cached->site =
		        walker->walk->site_at(walker->walk->context, address, PC_CONTINUATION);
	}
	return cached->site.rule->kind == RULE_HASKELL_FRAME ? &cached->site : NULL;
}

/* Moves `top` to the next frame. False for the frames of interpreted code. */
static bool step_over(const struct walker *walker, const struct unwind_rule *rule, uint64_t *top)
{
	uint64_t word;
	if (rule->frame_type != GHC_UNDERFLOW_FRAME && rule->frame_type != GHC_RET_FUN) {
		*top += rule->cfa_offset;
		return rule->cfa_offset;
	}
	if (!read_word(walker, *top + WORD, &word))
		return false;
	if (rule->frame_type == GHC_UNDERFLOW_FRAME)
		return read_word(walker, word + CHUNK_TOP, top);
	*top += RET_FUN_HEADER + word * WORD;
	return true;
}

static enum walk_end follow_frames(struct walker *walker, uint64_t top, id_vec *locations)
{
	for (; walker->walk->frames_left; walker->walk->frames_left--) {
		const struct site *site = frame_at(walker, top);
		if (!site)
			return WALK_NO_RULE;
		if (!site->rule->unlisted)
			vec_push(locations, site->location);
		if (site->rule->frame_type == GHC_STOP_FRAME)
			return WALK_ROOT;
		if (!step_over(walker, site->rule, &top))
			return WALK_NO_RULE;
	}
	return WALK_AT_LIMIT;
}

/*
 * All Haskell code runs in the one native frame of StgRun: the spill area, the registers that it
 * must preserve, and the scheduler's return address. Where the rule could not tell what the code
 * has pushed, the address is a few words further.
 */
static void return_to_scheduler(struct walker *walker, const struct unwind_rule *rule)
{
	struct walk *walk = walker->walk;
	const struct register_layout *layout = walk->layout;
	struct registers *registers = &walk->registers;
	uint64_t saved =
	        registers->value[layout->stack_pointer] + rule->native_pushed + GHC_SPILL_AREA;
	uint64_t count = __builtin_popcount(layout->preserved), value;
	*registers = (struct registers){0};
	for (uint64_t last = saved + count * WORD; !registers->pc; saved += WORD) {
		if (saved > last || !read_word(walker, saved + count * WORD, &value))
			return;
		if (walk->site_at(walk->context, value, PC_RETURN).rule->kind != RULE_NOT_A_FRAME)
			registers->pc = value;
	}
	register_set(registers, layout->stack_pointer, saved + count * WORD);
	saved -= WORD;
	for (uint32_t left = layout->preserved; left; left &= left - 1, saved += WORD)
		if (read_word(walker, saved, &value))
			register_set(registers, __builtin_ctz(left), value);
}

enum walk_end haskell_walk(struct walk *walk, const struct unwind_rule *rule, id_vec *locations)
{
	if (!register_known(&walk->registers, rule->cfa_register))
		return WALK_NO_REGISTER;
	struct walker walker = {walk};
	uint64_t top = walk->registers.value[rule->cfa_register] + rule->cfa_offset;
	size_t own = locations->count;
	for (size_t i = 0; i < ARGUMENT_LIMIT && !frame_at(&walker, top) && !walk->memory->missed;
	     i++)
		top += WORD;
	enum walk_end end = follow_frames(&walker, top, locations);
	if (end == WALK_ROOT)
		return_to_scheduler(&walker, rule);
	if (end == WALK_ROOT || end == WALK_AT_LIMIT)
		return end;
	/* Only getting that far shows that the walk began at a live frame. */
	locations->count = own;
	return walk->memory->missed ? WALK_STACK_CUT : end;
}
