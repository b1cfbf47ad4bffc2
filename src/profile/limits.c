#include "profile/limits.h"

#include "base/limits.h"

/* A report spells out the inlined frames of each row of the stacks. */
enum { FRAMES_ALLOWED = 16 << 20, FRAMES_PER_ROW = 100 };
/* And the strings of each function, though many may share them. */
enum { TEXT_ALLOWED = 256 << 20, TEXT_PER_FUNCTION = 4096 };

struct error *profile_check_events(uint64_t count)
{
	if (count > EVENT_LIMIT)
		return error_new("it has more events than the limit of %d", EVENT_LIMIT);
	return NULL;
}

struct error *profile_check_depth(uint64_t depth)
{
	/* A stack that was cut at the limit has a root that says so. */
	if (depth > STACK_DEPTH_LIMIT + 1)
		return error_new("a stack is deeper than the limit of %d frames",
		                 STACK_DEPTH_LIMIT);
	return NULL;
}

static size_t length_of(const struct profile *profile, uint32_t string)
{
	return string == NO_ID ? 0 : strlen(profile_text(profile, string));
}

static struct error *check_names(const struct profile *profile)
{
	uint64_t text = 0,
	         limit = TEXT_ALLOWED + TEXT_PER_FUNCTION * (uint64_t)profile->functions.count;
	vec_each (function, &profile->functions) {
		size_t length = length_of(profile, function->name);
		if (length > NAME_LENGTH_LIMIT)
			return error_new("a function's name is longer than the limit of %d MiB",
			                 NAME_LENGTH_LIMIT >> 20);
		text += length + length_of(profile, function->symbol) +
		        length_of(profile, function->aliases) +
		        length_of(profile, function->module) + length_of(profile, function->file);
		if (text > limit)
			return error_new("its functions' names and files come to more than %ju "
			                 "MiB, the limit for its size",
			                 (uintmax_t)limit >> 20);
	}
	return NULL;
}

static struct error *check_inlining(const struct profile *profile)
{
	AUTO(free) uint32_t *depths = NEW_ARRAY(uint32_t, profile->frames.count);
	uint32_t deepest = 0;
	for (size_t i = 0; i < profile->frames.count; i++) {
		uint32_t outer = profile->frames.at[i].outer;
		depths[i] = outer == NO_ID ? 1 : depths[outer] + 1;
		deepest = MAX(deepest, depths[i]);
	}
	if (deepest > INLINE_DEPTH_LIMIT)
		return error_new("functions are inlined deeper than the limit of %d",
		                 INLINE_DEPTH_LIMIT);
	if (deepest <= FRAMES_PER_ROW)
		return NULL;
	uint64_t frames = 0, limit = FRAMES_ALLOWED + FRAMES_PER_ROW * profile->stacks.count;
	vec_each (stack, &profile->stacks) {
		uint32_t location = stack->location;
		uint32_t frame = location == NO_ID ? NO_ID : profile->locations.at[location].frame;
		frames += frame == NO_ID ? 1 : depths[frame];
	}
	if (frames > limit)
		return error_new(
		        "its stacks hold more than %ju inlined frames, the limit for its size",
		        (uintmax_t)limit);
	return NULL;
}

static struct error *check_stacks(const struct profile *profile)
{
	if (profile->stacks.count <= STACK_DEPTH_LIMIT)
		return NULL;
	AUTO(free) uint32_t *depths = NEW_ARRAY(uint32_t, profile->stacks.count);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.at[i].parent;
		depths[i] = parent == NO_ID ? 1 : depths[parent] + 1;
		TRY(profile_check_depth(depths[i]));
	}
	return NULL;
}

struct error *profile_check_limits(const struct profile *profile)
{
	TRY(profile_check_events(profile->events.count));
	TRY(check_names(profile));
	TRY(check_inlining(profile));
	return check_stacks(profile);
}
