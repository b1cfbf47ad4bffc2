/* Sorts the places of a profile into the things that a report has rows for. */
#pragma once

#include "base/map.h"
#include "profile/profile.h"

enum group_by {
	BY_FUNCTION,
	BY_LINE,
	BY_FILE,
	BY_MODULE,
	BY_BINARY,
	BY_THREAD,
	BY_PROCESS,
	BY_RUN,
};

/** The values of --by, in that order, and then NULL. */
extern const char *const group_by_names[];

/** What to report of a profile. */
struct view {
	uint32_t event; /* NO_ID only if the profile has none */
	enum group_by by;
	bool no_inline;      /* machine-code functions only */
	bool fold_recursion; /* in the tree, a group that calls itself is one node */
};

/** Fields that do not apply, or are not known, are NO_ID (`line` is 0). */
struct group {
	const char *name; /* never NULL */
	uint32_t function, binary, file, line;
	uint32_t thread; /* for a process or a run, one of its threads */
};

struct groups {
	const struct profile *profile;
	struct view view;
	/** BY_FUNCTION starts with the profile's functions, under their own ids. */
	VEC(struct group) all;
	uint32_t cut;     /* "[cut]", the root of stacks that could not be followed to theirs */
	uint32_t unknown; /* "[unknown]" */

	id_vec of_frame, of_binary, of_thread;
	struct map by_key, pairs;
	struct arena names;
};

/** `profile` must outlive the groups, and not change. */
void groups_init(struct groups *groups, const struct profile *profile, struct view view);
void groups_deinit(struct groups *groups);
DEFINE_DEINIT(groups_deinit, struct groups)

/** Makes the groups that have the same key one group, the first of them. `keys` is by group. */
void groups_join(struct groups *groups, const uint32_t *keys);

/** Whether samples are grouped by who ran, and not by what code. */
static inline bool groups_are_tasks(const struct groups *groups)
{
	return groups->view.by >= BY_THREAD;
}

/** Replaces `ret` with the groups of a location, from the innermost inlined frame outwards. */
void groups_at(const struct groups *groups, uint32_t location, id_vec *ret);
/** The group whose own cost the sample is. */
uint32_t groups_of_sample(const struct groups *groups, const struct profile_sample *sample);

/** The path of the group's binary, or NULL. */
const char *group_binary(const struct groups *groups, uint32_t group);
/** Of a group that is no task, nothing is known. */
struct profile_thread group_thread(const struct groups *groups, const struct group *group);
/** NULL unless the group is a function or one of its lines. */
const struct profile_function *group_function(const struct groups *groups, uint32_t group);
