/* Finds room in the code: windows for jumps, and islands where short jumps can change to long. */
#include "arch/x86_64/patch/planner.h"

static bool any_marked(const struct planner *planner, uint64_t start, uint64_t end, uint8_t marks)
{
	for (uint64_t at = start; at < end; at++)
		if (*mark_at(planner, at) & marks)
			return true;
	return false;
}

static bool all_free(const struct planner *planner, uint64_t start, uint64_t end)
{
	while (start < end && *mark_at(planner, start) == MARK_FREE)
		start++;
	return start >= end;
}

static void set_marks(struct planner *planner, uint64_t start, uint64_t end, uint8_t set,
                      uint8_t clear)
{
	for (uint64_t at = start; at < end; at++)
		*mark_at(planner, at) = (*mark_at(planner, at) & ~clear) | set;
}

uint64_t window_end(const struct planner *planner, uint64_t start, struct window_rules rules)
{
	uint64_t at = start, wanted = start + rules.size;
	for (bool flows = true; at < wanted;) {
		uint8_t mark = *mark_at(planner, at);
		if (!flows && all_free(planner, at, wanted))
			break;
		/* Code that nothing is seen to reach may be reached in a way that is not seen. */
		if (!(mark & MARK_START) || mark & MARK_TAKEN ||
		    (!flows && !(mark & MARK_TARGET)) ||
		    (at > start && mark & (rules.blocking | MARK_ENTRY)))
			return 0;
		struct shape shape = shape_at(planner, at);
		if (!shape.movable)
			return 0;
		uint64_t next = at + shape.size;
		if (any_marked(planner, at + 1, next, MARK_TARGET | MARK_PINNED | MARK_ENTRY) ||
		    (shape.control == CONTROL_CALL && (!rules.calls || next < wanted)))
			return 0;
		flows = shape_falls_through(shape);
		at = next;
	}
	return at;
}

void window_take(struct planner *planner, struct window window)
{
	set_marks(planner, window.start, MAX(window.end, window.start + window.size), MARK_TAKEN,
	          0);
	vec_push(&planner->windows, window);
}

void window_settle(struct planner *planner, struct window window)
{
	/* A pun may fail, and then the code must still be there. */
	if (!window.punned)
		set_marks(planner, window.start + window.size, window.end, MARK_FREE, UINT8_MAX);
}

void window_drop(struct planner *planner, size_t index)
{
	struct window window = planner->windows.at[index];
	set_marks(planner, window.start, MAX(window.end, window.start + window.size), 0,
	          MARK_TAKEN);
	planner->windows.at[index] = planner->windows.at[--planner->windows.count];
}

static uint64_t take_free_room(struct planner *planner, uint64_t low, uint64_t high)
{
	for (uint64_t at = low; at <= high; at++)
		if (all_free(planner, at, at + JUMP_SIZE)) {
			set_marks(planner, at, at + JUMP_SIZE, MARK_TAKEN, 0);
			return at;
		}
	return 0;
}

/* Moves out some code that is long enough for both its own jump and an island. */
static void evict_code(struct planner *planner, uint64_t low, uint64_t high)
{
	enum { FARTHEST = 4 * JUMP_SIZE };
	/* From the top down, as what comes late in a function tends to run less. */
	for (uint64_t start = high - JUMP_SIZE; start + FARTHEST > low && start > planner->low;
	     start--) {
		if (*mark_at(planner, start) & (MARK_ENTRY | MARK_SUSPECT))
			continue;
		uint64_t island = MAX(start + JUMP_SIZE, low);
		struct window_rules rules = {island + JUMP_SIZE - start, MARK_TARGET | MARK_PINNED};
		struct window window = {start, window_end(planner, start, rules), .function = NO_ID,
		                        .size = JUMP_SIZE};
		if (window.end > start + JUMP_SIZE) {
			window_take(planner, window);
			window_settle(planner, window);
			return;
		}
	}
}

uint64_t island_take(struct planner *planner, uint64_t low, uint64_t high, bool evict)
{
	uint64_t island = take_free_room(planner, low, high);
	if (island || !evict)
		return island;
	evict_code(planner, low, high);
	return take_free_room(planner, low, high);
}
