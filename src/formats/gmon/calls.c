#include "formats/gmon/calls.h"

#include "arch/instruction.h"
#include "arch/registers.h"
#include "base/sorted.h"

/* How many functions are searched for the one that made a tail call. */
enum { JUMPERS_LIMIT = 32 };

/** How well a call instruction explains an arc. */
enum fit { FIT_NONE, FIT_OTHER_CALL, FIT_INDIRECT, FIT_BY_JUMP, FIT_DIRECT };

static const struct instruction_set *instructions_of(const struct image *program)
{
	return program->resolver ? instruction_set_for(program->binary->machine) : NULL;
}

static uint32_t target_of(const struct image *program, const struct instruction *instruction)
{
	uint32_t id = instruction->indirect ? NO_ID : image_find(program, instruction->target);
	return id == NO_ID || image_is_stub(program, id) ? NO_ID : id;
}

static void decode_range(struct image *program, uint32_t function, struct range range)
{
	const struct instruction_set *set = instructions_of(program);
	struct bytes code = binary_bytes_at(program->binary, (struct elf_addr){range.start});
	size_t size = MIN(code.size, range.end - range.start);
	for (size_t at = 0; at < size;) {
		struct instruction instruction;
		if (!set->decode((struct bytes){code.at + at, size - at}, range.start + at,
		                 &instruction)) {
			at += set->alignment;
			continue;
		}
		at += instruction.size;
		bool is_call = instruction.control == CONTROL_CALL;
		bool stays =
		        instruction_jumps(&instruction) && instruction.target - range.start < size;
		if (stays || (!is_call && instruction.control != CONTROL_JUMP &&
		              instruction.control != CONTROL_BRANCH))
			continue;
		uint32_t target = target_of(program, &instruction);
		if (is_call || target != function)
			vec_push(&program->exits, {range.start + at, target, is_call});
	}
}

struct exit_list calls_exits(struct image *program, uint32_t function)
{
	struct image_function *own = &program->functions.at[function];
	if (own->first_exit == NO_ID && instructions_of(program)) {
		AUTO(vec_deinit) range_vec ranges = {0};
		codemap_ranges(own->function, &ranges);
		own->first_exit = program->exits.count;
		vec_each (range, &ranges)
			decode_range(program, function, *range);
		own->exit_count = program->exits.count - own->first_exit;
	}
	if (!own->exit_count)
		return (struct exit_list){0};
	return (struct exit_list){program->exits.at + own->first_exit, own->exit_count};
}

/** The code of a span that may hold a call which returns to one of those addresses. */
static struct code_run code_before(const struct image *program, const struct image_span *span,
                                   struct range returns)
{
	uint64_t start = returns.start - MIN(returns.start - span->start, LONGEST_CALL);
	struct bytes code = binary_bytes_at(program->binary, (struct elf_addr){start});
	code.size = MIN(code.size, returns.end - 1 - start);
	return (struct code_run){code, start};
}

bool calls_may_return_to(const struct image *program, uint64_t address)
{
	const struct image_span *span = vec_covering(&program->spans, address - 1);
	const struct register_layout *layout =
	        program->resolver ? register_layout_for(program->binary->machine,
	                                                program->binary->pointer_size)
	                          : NULL;
	if (!layout)
		return span || image_find(program, address) != NO_ID;
	struct range returns = {address, address + 1};
	return span &&
	       layout->ends_with_call(code_before(program, span, returns).bytes) != CALL_NONE;
}

/** The usual case, told without decoding: the first function there calls the callee by name. */
static uint32_t plain_caller(const struct image *program, struct range returns, uint32_t callee)
{
	const struct instruction_set *set = instructions_of(program);
	const struct image_span *span = vec_covering(&program->spans, returns.start - 1);
	if (!set || !span || callee == NO_ID)
		return NO_ID;
	returns.end = MIN(returns.end, span->end + 1);
	uint64_t entry = program->functions.at[callee].function->entry;
	AUTO(vec_deinit) guess_vec guesses = {0};
	set->guess_references(code_before(program, span, returns), entry, entry + 1, &guesses);
	return guesses.count && guesses.at[0].control != CONTROL_NEXT ? span->function : NO_ID;
}

/** The one function, among those that `first` leads to by jumps alone, that jumps to `callee`. */
static bool find_jumper(struct image *program, uint32_t first, uint32_t callee,
                        struct call_origin *ret)
{
	uint32_t reached[JUMPERS_LIMIT] = {first};
	size_t count = 1, jumpers = 0;
	for (size_t i = 0; i < count; i++) {
		struct exit_list exits = calls_exits(program, reached[i]);
		vec_each (exit, &exits) {
			if (!exit->is_call && exit->target == callee) {
				jumpers += !jumpers || ret->caller != reached[i];
				*ret = (struct call_origin){reached[i], exit->end - 1, true};
			}
			bool is_new = !exit->is_call && exit->target != NO_ID;
			for (size_t j = 0; is_new && j < count; j++)
				is_new = reached[j] != exit->target;
			if (is_new && count == JUMPERS_LIMIT)
				return false;
			if (is_new)
				reached[count++] = exit->target;
		}
	}
	return jumpers == 1;
}

static enum fit fit_of(struct image *program, struct image_exit call, uint32_t callee,
                       struct call_origin *origin)
{
	struct call_origin jump;
	if (call.target == callee)
		return FIT_DIRECT;
	if (call.target == NO_ID)
		return FIT_INDIRECT;
	if (find_jumper(program, call.target, callee, &jump)) {
		*origin = jump;
		return FIT_BY_JUMP;
	}
	return FIT_OTHER_CALL;
}

struct call_origin calls_origin(struct image *program, struct range returns, uint32_t callee)
{
	uint32_t plain = program->without_lines ? plain_caller(program, returns, callee) : NO_ID;
	if (plain != NO_ID)
		return (struct call_origin){plain, UNKNOWN};
	struct call_origin best = {image_find(program, returns.start), UNKNOWN};
	enum fit best_fit = FIT_NONE;
	for (size_t i = image_first_span(program, returns.start - !!returns.start);
	     i < program->spans.count && program->spans.at[i].start < returns.end; i++) {
		const struct image_span *span = &program->spans.at[i];
		if (best.caller == NO_ID)
			best.caller = span->function;
		struct exit_list exits = calls_exits(program, span->function);
		for (size_t j = vec_count_up_to(&exits, end, returns.start - !!returns.start);
		     j < exits.count; j++) {
			/* Fetched anew, as a search for jumps may move the list. */
			struct image_exit call = calls_exits(program, span->function).at[j];
			if (call.end >= returns.end)
				break;
			struct call_origin origin = {span->function, call.end - 1};
			enum fit fit =
			        call.is_call ? fit_of(program, call, callee, &origin) : FIT_NONE;
			/* A function's last call never returns: only a sure fit blames it. */
			if (call.end == span->end && fit <= FIT_INDIRECT &&
			    image_find(program, call.end) != NO_ID)
				continue;
			if (fit > best_fit) {
				best = origin;
				best_fit = fit;
			}
		}
	}
	return best;
}

struct profile_arc calls_arc(struct image *program, struct profile *profile,
                             struct call_origin origin)
{
	struct profile_arc arc = {NO_ID, NO_ID, NO_ID, NO_ID};
	if (origin.caller != NO_ID)
		arc.caller = image_function_row(program, profile, origin.caller);
	if (origin.site != UNKNOWN && !program->without_lines)
		arc.site = image_location_row(program, profile, origin.site);
	return arc;
}
