/* One spelling for each source file, however its units spelled it. Zero-initialise it. */
#pragma once

#include "base/interner.h"

struct source_paths {
	struct interner spellings;
	id_vec tidied; /* for each spelling, the id of its tidy form, or NO_ID */
};

/**
 * Joins the parts, of which any may be NULL; an absolute one overrides those before it. The result
 * lives as long as `paths`.
 */
const char *source_paths_join(struct source_paths *paths, const char *base, const char *folder,
                              const char *name);
void source_paths_deinit(struct source_paths *paths);
