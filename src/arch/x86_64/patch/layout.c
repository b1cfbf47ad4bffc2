/* Chooses a window at each entry, and a way to divert each jump that is not a plain call's equal.
 */
#include "arch/x86_64/patch/move.h"
#include "arch/x86_64/patch/planner.h"
#include "base/sorted.h"

enum { SHORT_REACH = 128 };

/** A way to get from a place in the code to a stub. */
struct way {
	uint8_t size;
	bool calls, evict, punned;
};

/* The cheapest to run come first. */
static const struct way ways[] = {
        {JUMP_SIZE},
        {SHORT_JUMP_SIZE},
        {SHORT_JUMP_SIZE, .evict = true},
        {JUMP_SIZE, .calls = true},
        {SHORT_JUMP_SIZE, .calls = true, .evict = true},
        {4, .calls = true, .punned = true},
        {3, .calls = true, .punned = true},
        {2, .calls = true, .punned = true},
        {1, .calls = true, .punned = true},
};

static uint64_t island_for(struct planner *planner, uint64_t jump_end, bool evict)
{
	return island_take(planner, jump_end - MIN(jump_end, SHORT_REACH),
	                   jump_end + SHORT_REACH - 1, evict);
}

/* Takes the window, unless that way is not open. */
static bool try_window(struct planner *planner, struct window *window, struct way way,
                       uint8_t blocking)
{
	window->end = window_end(planner, window->start,
	                         (struct window_rules){way.size, blocking, way.calls});
	if (!window->end)
		return false;
	window->size = MIN(way.size, JUMP_SIZE);
	window->punned = way.punned;
	size_t index = planner->windows.count;
	window_take(planner, *window);
	if (way.size != SHORT_JUMP_SIZE || way.punned)
		return true;
	window->island = island_for(planner, window->start + SHORT_JUMP_SIZE, way.evict);
	if (window->island)
		planner->windows.at[index].island = window->island;
	else
		window_drop(planner, index);
	return window->island;
}

static bool move_code(struct planner *planner, uint64_t start, struct way way)
{
	struct window window = {start, .function = NO_ID};
	if (*mark_at(planner, start) & MARK_ENTRY &&
	    is_pending(&planner->input->functions.at[patch_function_at(planner->input, start)]))
		return false;
	if (!try_window(planner, &window, way, MARK_TARGET | MARK_PINNED))
		return false;
	window_settle(planner, window);
	return true;
}

/* A window of a jump's size that holds the instruction, made with its neighbours if need be. */
static bool move_with_neighbours(struct planner *planner, uint64_t address)
{
	if (move_code(planner, address, ways[0]))
		return true;
	for (uint64_t start = address - 1; address - start <= LONGEST_INSTRUCTION; start--) {
		struct way way = {MAX(JUMP_SIZE, address + 1 - start)};
		if (*mark_at(planner, start) & MARK_START && move_code(planner, start, way))
			return true;
	}
	return false;
}

static bool redirect(struct planner *planner, struct jump *jump, bool evict)
{
	uint64_t end = jump->address + jump->size;
	for (uint64_t at = jump->address; at < end; at++)
		*mark_at(planner, at) |= MARK_TAKEN;
	if (jump->size < JUMP_SIZE)
		jump->island = island_for(planner, end, evict);
	jump->redirected = jump->size >= JUMP_SIZE || jump->island;
	for (uint64_t at = jump->address; at < end && !jump->redirected; at++)
		*mark_at(planner, at) &= ~MARK_TAKEN;
	return jump->redirected;
}

static bool divert(struct planner *planner, struct jump *jump)
{
	uint8_t mark = *mark_at(planner, jump->address);
	/* What is not marked as an instruction any more has been moved. */
	if (mark & MARK_TAKEN || !(mark & MARK_START))
		return true;
	if (jump->target)
		return redirect(planner, jump, false) ||
		       move_with_neighbours(planner, jump->address) ||
		       redirect(planner, jump, true);
	return can_count_jump(patch_bytes_at(planner->input, jump->address)) &&
	       (move_with_neighbours(planner, jump->address) ||
	        move_code(planner, jump->address, ways[2]));
}

static struct jump *first_jump_to(const struct planner *planner, uint64_t address)
{
	return planner->jumps.at + vec_count_up_to(&planner->jumps, target, address - 1);
}

static bool runs_straight(const struct planner *planner, uint64_t start, uint64_t end)
{
	for (struct shape shape; start < end; start += shape.size)
		if (!(shape = shape_at(planner, start)).movable || shape.control == CONTROL_CALL)
			return false;
	return true;
}

/* Diverts the jumps that the window would break, and those that would count as calls. */
static bool divert_loops(struct planner *planner, struct window *window)
{
	struct jump *end = first_jump_to(planner, window->end);
	for (struct jump *jump = first_jump_to(planner, window->start); jump < end; jump++) {
		bool own = jump->function == window->function;
		if (jump->is_call || (!own && jump->target == window->start))
			continue;
		if (!divert(planner, jump))
			return false;
		uint64_t length = jump->address + jump->size - window->start;
		if (own && length <= SHORT_REACH &&
		    runs_straight(planner, window->start, window->start + length))
			window->loop_end = window->start + length;
	}
	return true;
}

static bool try_entry(struct planner *planner, uint32_t function, struct way way)
{
	struct window window = {planner->input->functions.at[function].entry, .function = function};
	size_t index = planner->windows.count;
	if (!try_window(planner, &window, way, MARK_PINNED))
		return false;
	if (!divert_loops(planner, &window)) {
		window_drop(planner, index);
		return false;
	}
	planner->windows.at[index] = window;
	window_settle(planner, window);
	return true;
}

static enum patch_outcome why_not(const struct planner *planner, uint64_t entry)
{
	if (!shape_at(planner, entry).movable)
		return PATCH_IMMOVABLE;
	return PATCH_NO_ROOM;
}

/* Rules out what is no function to begin with. */
static void vet(const struct planner *planner, struct patch_function *function)
{
	/* Unwinders know the return from a signal handler by these bytes. */
	static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, 0x0f, 0x05};
	const struct patch_input *input = planner->input;
	struct bytes code = patch_bytes_at(input, function->entry);
	uint8_t mark = *mark_at(planner, function->entry);
	if (!(mark & MARK_START))
		function->outcome = PATCH_UNREADABLE;
	else if (memmem(code.at, MIN(code.size, sizeof(sigreturn) + 1), sigreturn,
	                sizeof(sigreturn)))
		function->outcome = PATCH_SIGNAL_RETURN;
	else if (!(mark & MARK_CALLED) && !function->slot &&
	         input->in_frame(input->context, function->entry))
		function->outcome = PATCH_FRAGMENT;
}

static bool has_loop(const struct planner *planner, uint32_t function)
{
	uint64_t entry = planner->input->functions.at[function].entry;
	struct jump *end = first_jump_to(planner, entry + JUMP_SIZE);
	for (struct jump *jump = first_jump_to(planner, entry); jump < end; jump++)
		if (!jump->is_call && (jump->function == function || jump->target != entry))
			return true;
	return false;
}

static void place_entries(struct planner *planner)
{
	struct patch_function *functions = planner->input->functions.at;
	size_t count = planner->input->functions.count;
	/* First those that take no room from others. */
	for (uint32_t i = 0; i < count; i++) {
		if (is_pending(&functions[i]))
			vet(planner, &functions[i]);
		if (is_pending(&functions[i]) && !has_loop(planner, i) &&
		    try_entry(planner, i, ways[0]))
			functions[i].outcome = PATCH_DONE;
	}
	for (uint32_t i = 0; i < count; i++) {
		if (!is_pending(&functions[i]))
			continue;
		uint64_t entry = functions[i].entry;
		if (is_cramped(planner, entry) && !functions[i].exposed) {
			window_take(planner, (struct window){entry, entry + 1, .function = i});
			functions[i].outcome = PATCH_DONE;
			continue;
		}
		size_t way = 0;
		while (way < COUNT_OF(ways) && !try_entry(planner, i, ways[way]))
			way++;
		functions[i].outcome = way < COUNT_OF(ways) ? PATCH_DONE : why_not(planner, entry);
	}
}

/* A pun may fail, and then the jump runs as it stands. */
static bool is_in_pun(const struct planner *planner, uint64_t address)
{
	if (*mark_at(planner, address) & MARK_TAKEN)
		vec_each (window, &planner->windows)
			if (window->punned && address >= window->start && address < window->end)
				return true;
	return false;
}

/* A function whose entry stays as it is has a count only if nothing gets there any more. */
static void divert_all_to(struct planner *planner, struct window window)
{
	struct jump *end = first_jump_to(planner, window.end);
	for (struct jump *jump = first_jump_to(planner, window.start); jump < end; jump++)
		if (*mark_at(planner, jump->address) & MARK_SUSPECT ||
		    is_in_pun(planner, jump->address) || !divert(planner, jump))
			planner->input->functions.at[window.function].outcome = PATCH_NO_ROOM;
}

void lay_out(struct planner *planner)
{
	place_entries(planner);
	for (size_t i = 0; i < planner->windows.count; i++)
		if (!planner->windows.at[i].size)
			divert_all_to(planner, planner->windows.at[i]);
	vec_each (jump, &planner->jumps) {
		struct patch_function *function = &planner->input->functions.at[jump->function];
		if (jump->is_switch) {
			if (function->outcome == PATCH_DONE && !divert(planner, jump))
				function->outcome = PATCH_NO_ROOM;
		} else if (!(*mark_at(planner, jump->address) & MARK_SUSPECT) &&
		           (!jump->target || tail_callee(planner, jump) != NO_ID)) {
			divert(planner, jump);
		}
	}
}
