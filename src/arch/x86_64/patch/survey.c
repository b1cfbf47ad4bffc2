/* Decodes all of a binary's functions once, to learn where control can enter each byte. */
#include "arch/x86_64/decode.h"
#include "arch/x86_64/patch/planner.h"
#include "base/sorted.h"

/* Enough instructions to hold the whole dispatch of a switch. */
enum { RECENT_COUNT = 8 };

struct survey {
	struct planner *planner;
	u64_vec dead_ends;  /* where padding may start */
	u64_vec references; /* to data, from functions that have indirect jumps */
};

/** The state of decoding one extent. */
struct scan {
	const struct patch_extent *extent;
	struct patch_function *function;
	const uint8_t *code; /* at the extent's start */
	uint64_t recent[RECENT_COUNT];
	size_t count;
	bool suspect, uses_gs, jumps_indirectly, takes_own_address;
};

static bool is_near_entry(const struct planner *planner, uint64_t address)
{
	for (size_t back = 0; back < JUMP_SIZE; back++)
		if (*mark_at(planner, address - back) & MARK_ENTRY)
			return true;
	return false;
}

static void note_indirect_jump(struct planner *planner, struct scan *scan, struct jump jump)
{
	struct patch_input *input = planner->input;
	uint64_t first = scan->recent[scan->count > RECENT_COUNT ? scan->count % RECENT_COUNT : 0];
	struct code_run run = {
	        {scan->code + (first - scan->extent->start), jump.address + jump.size - first},
	        first};
	if (scan->function->forwards) {
		scan->function->slot = x86_64_instructions.jump_slot(run, 0);
		return;
	}
	scan->jumps_indirectly = true;
	enum dispatch dispatch = survey_dispatch(planner, run, scan->function->entry);
	jump.is_switch = dispatch == DISPATCH_LOOP;
	if (jump.is_switch || (dispatch == DISPATCH_ANYWHERE && input->follow_jumps &&
	                       !input->in_frame(input->context, jump.address)))
		vec_push(&planner->jumps, jump);
}

static void note_reference(struct survey *survey, struct scan *scan, uint64_t address,
                           bool relative)
{
	if (address < survey->planner->low || address >= survey->planner->high) {
		if (relative)
			vec_push(&survey->references, address);
		return;
	}
	vec_push(&survey->planner->input->pointers, address);
	scan->takes_own_address |= address > scan->extent->start && address < scan->extent->end;
}

static void note_instruction(struct survey *survey, struct scan *scan, uint64_t address,
                             struct shape shape)
{
	struct planner *planner = survey->planner;
	const uint8_t *code = scan->code + (address - scan->extent->start);
	uint64_t operand = shape.operand ? shape_operand(shape, code, address) : 0;
	struct jump jump = {address, operand, .function = scan->extent->function,
	                    .size = shape.size};
	if (shape.control == CONTROL_NEXT) {
		note_reference(survey, scan, operand, shape.operand == OPERAND_RELATIVE);
	} else if (shape.control == CONTROL_CALL) {
		*mark_at(planner, operand) |= MARK_PINNED | MARK_CALLED;
		scan->function->makes_calls = jump.is_call = true;
		if (is_cramped(planner, operand))
			vec_push(&planner->jumps, jump);
	} else if (shape.operand) {
		*mark_at(planner, operand) |= MARK_TARGET;
		if (is_near_entry(planner, operand))
			vec_push(&planner->jumps, jump);
	} else if (shape.control == CONTROL_JUMP) {
		note_indirect_jump(planner, scan, jump);
	}
	if (!shape_falls_through(shape))
		vec_push(&survey->dead_ends, address + shape.size);
}

static void decode_extent(struct survey *survey, struct scan *scan)
{
	struct planner *planner = survey->planner;
	uint64_t start = scan->extent->start;
	struct bytes code = patch_bytes_at(planner->input, start);
	size_t size = MIN(code.size, scan->extent->end - start);
	uint8_t *marks = mark_at(planner, start);
	scan->code = code.at;
	for (size_t at = 0; at < size;) {
		struct shape shape =
		        shape_of(planner->shapes, (struct bytes){code.at + at, size - at});
		if (!shape.size) {
			scan->suspect = true;
			at++;
			continue;
		}
		marks[at] |= MARK_START;
		scan->recent[scan->count++ % RECENT_COUNT] = start + at;
		if (shape.unlikely || shape.uses_gs) {
			scan->suspect |= shape.unlikely;
			scan->uses_gs |= shape.uses_gs;
		}
		if (shape.control || shape.operand)
			note_instruction(survey, scan, start + at, shape);
		at += shape.size;
	}
}

static void survey_extent(struct survey *survey, const struct patch_extent *extent)
{
	struct planner *planner = survey->planner;
	struct scan scan = {extent, &planner->input->functions.at[extent->function]};
	if (!scan.function || scan.function->outcome == PATCH_FOREIGN)
		return;
	size_t dead_ends = survey->dead_ends.count, references = survey->references.count;
	decode_extent(survey, &scan);
	if (!scan.jumps_indirectly)
		survey->references.count = references;
	if (scan.suspect)
		survey->dead_ends.count = dead_ends;
	else
		planner->uses_gs |= scan.uses_gs && !scan.function->doubtful;
	if (scan.suspect && scan.function->doubtful)
		scan.function->outcome = PATCH_UNREADABLE;

	/* Code that does sums with its own addresses may jump to any of its instructions. */
	bool opaque = scan.takes_own_address && scan.jumps_indirectly;
	if (opaque || scan.suspect)
		for (uint64_t at = extent->start; at < extent->end; at++) {
			uint8_t *mark = mark_at(planner, at);
			if (*mark & MARK_START && at - scan.function->entry >= JUMP_SIZE)
				*mark |= MARK_PINNED;
			*mark |= scan.suspect ? MARK_SUSPECT : 0;
		}
}

/* Between functions, zeros and the like may be data, so only what is surely padding is used. */
static void free_padding(struct planner *planner, uint64_t address)
{
	struct shape shape;
	while (address < planner->high && !(*mark_at(planner, address) & ~MARK_START) &&
	       (shape = shape_at(planner, address)).padding) {
		uint64_t end = MIN(address + shape.size, planner->high);
		for (; address < end && !(*mark_at(planner, address) & ~MARK_START); address++)
			*mark_at(planner, address) = MARK_FREE;
	}
}

void survey_code(struct planner *planner)
{
	struct patch_input *input = planner->input;
	struct survey survey = {planner};
	vec_each (function, &input->functions)
		*mark_at(planner, function->entry) |= MARK_ENTRY;
	vec_each (extent, &input->extents)
		survey_extent(&survey, extent);
	survey_pointers(planner, &survey.references);
	cramped_survey(planner);
	*mark_at(planner, planner->high) = MARK_TAKEN;
	vec_each (address, &survey.dead_ends)
		free_padding(planner, *address);
	vec_sort_by(&planner->jumps, target);
	vec_deinit(&survey.dead_ends);
	vec_deinit(&survey.references);
}
