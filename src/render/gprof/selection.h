/* What each function is called in the listings, and which of them the symspecs choose. */
#pragma once

#include "render/gprof/gprof.h"

struct selected {
	const char *name;     /* printable */
	const char *sort_key; /* the symbol, if there is one */
	struct gprof_function facts;
	uint8_t wanted, unwanted; /* a bit for each topic */
	bool hidden;              /* its name appears nowhere */
};

struct selection {
	const struct profile *profile;
	const struct gprof_options *options;
	struct selected *functions; /* by their id in the profile */
	uint8_t narrowed;           /* a bit for each topic for which some function is wanted */
	struct interner *notes;
	struct arena names;
};

/** The arguments must outlive the selection. */
void selection_init(struct selection *selection, const struct profile *profile,
                    const struct gprof_options *options, struct interner *notes);
void selection_deinit(struct selection *selection);
DEFINE_DEINIT(selection_deinit, struct selection)

/** A copy of the text that is safe to print, and lives as long as the arena. */
const char *printable_copy(struct arena *arena, const char *text);

/** Sets `ret[id]` for each function that the symspec names. Gives whether there is any. */
bool selection_match(const struct selection *selection, const char *symspec, bool *ret);

static inline bool is_wanted(const struct selected *function, enum gprof_topic topic)
{
	return function->wanted >> topic & 1;
}

/** A symspec that asks for a function overrules one that asks to leave it out. */
static inline bool is_unwanted(const struct selected *function, enum gprof_topic topic)
{
	return (function->unwanted & ~function->wanted) >> topic & 1;
}

static inline bool is_narrowed(const struct selection *selection, enum gprof_topic topic)
{
	return selection->narrowed >> topic & 1;
}

static inline bool is_selected(const struct selection *selection, const struct selected *function,
                               enum gprof_topic topic)
{
	return is_narrowed(selection, topic) ? is_wanted(function, topic)
	                                     : !is_unwanted(function, topic);
}
