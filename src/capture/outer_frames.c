#include "capture/outer_frames.h"

#include "base/clock.h"

/* Two stacks are joined where this many frames in a row agree, near the older one's leaf. */
enum { OVERLAP = 16, SEARCHED = 4 * INNER_FRAMES };

struct whole_reading {
	uint32_t stack;
	uint64_t next_due;
	bool went_far;
	bool outdated;  /* some inner frames did not fit it */
	bool was_early; /* it was made before it was due, so the next may not be */
};

bool outer_frames_are_recent(const struct outer_frames *outer, uint32_t tid)
{
	uint32_t id = map_get(&outer->reading_ids, tid);
	if (id == NO_ID)
		return false;
	const struct whole_reading *reading = &outer->readings.at[id];
	return clock_now() < reading->next_due && (!reading->outdated || reading->was_early);
}

static uint32_t join(struct profile *profile, const id_vec *inner, uint32_t whole)
{
	uint32_t stacks[SEARCHED], locations[SEARCHED];
	size_t count = 0;
	for (; count < SEARCHED && whole != NO_ID; whole = profile->stacks.at[whole].parent) {
		stacks[count] = whole;
		locations[count++] = profile->stacks.at[whole].location;
	}
	for (size_t own = 0; own + OVERLAP <= inner->count; own++) {
		for (size_t i = 0; i + OVERLAP <= count; i++) {
			if (locations[i] != inner->at[own] ||
			    memcmp(&locations[i], &inner->at[own], OVERLAP * sizeof(uint32_t)) != 0)
				continue;
			uint32_t stack = stacks[i];
			while (own-- > 0)
				stack = profile_stack(profile, stack, inner->at[own]);
			return stack;
		}
	}
	return NO_ID;
}

static struct whole_reading *reading_of(struct outer_frames *outer, uint32_t tid)
{
	uint32_t *id = map_slot(&outer->reading_ids, tid);
	if (*id == NO_ID) {
		*id = outer->readings.count;
		vec_push(&outer->readings, {NO_ID});
	}
	return &outer->readings.at[*id];
}

uint32_t outer_frames_complete(struct outer_frames *outer, struct converter *converter,
                               struct snapshot *snapshot, uint64_t rest_ns)
{
	const struct raw_sample *sample = &snapshot->sample;
	if (snapshot->end == WALK_AT_LIMIT && sample->frame_limit) {
		struct whole_reading *reading = reading_of(outer, sample->task.tid);
		uint32_t stack = join(converter->profile, &converter->locations, reading->stack);
		reading->outdated |= stack == NO_ID;
		if (stack != NO_ID)
			profile_note(converter->profile,
			             "in stacks of over %d frames, the outer callers and the depth "
			             "may be those of an earlier moment",
			             INNER_FRAMES);
		snapshot->went_far |= reading->went_far;
		return stack;
	}
	bool is_deep = !sample->frame_limit && converter->locations.count > INNER_FRAMES;
	uint32_t stack = converter_stack(converter, sample->task, snapshot->end);
	if (is_deep) {
		struct whole_reading *reading = reading_of(outer, sample->task.tid);
		*reading = (struct whole_reading){
		        .stack = stack,
		        .went_far = snapshot->went_far,
		        .next_due = MAX(reading->next_due, sample->time) + rest_ns,
		        .was_early = sample->time < reading->next_due,
		};
	}
	return stack;
}

void outer_frames_deinit(struct outer_frames *outer)
{
	map_deinit(&outer->reading_ids);
	vec_deinit(&outer->readings);
}
