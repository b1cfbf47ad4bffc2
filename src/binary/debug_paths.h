/* A list of places where a debug file may be, in order and without repeats. */
#pragma once

#include "base/interner.h"

/** Initialise as {.root = root}. */
struct debug_paths {
	const char *root; /* a folder that stands for "/" and is tried first, or NULL */
	struct interner tried;
};

/** Adds a path: below the root if it is absolute, and then as it is. */
PRINTF(2, 3) void debug_paths_add(struct debug_paths *paths, const char *format, ...);
/** Adds a path that is relative to the folder of `file`, and to that of its target if a link. */
PRINTF(3, 4)
void debug_paths_beside(struct debug_paths *paths, const char *file, const char *format, ...);
/** Adds the places for a separate debug file that bears this build id. */
void debug_paths_by_id(struct debug_paths *paths, struct bytes build_id);
/** Adds the places for the file that the .gnu_debuglink of `file` names. */
void debug_paths_by_link(struct debug_paths *paths, const char *file, const char *name);

static inline void debug_paths_deinit(struct debug_paths *paths)
{
	interner_deinit(&paths->tried);
}
DEFINE_DEINIT(debug_paths_deinit, struct debug_paths)
