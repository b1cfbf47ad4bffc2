/* What people call a function. */
#pragma once

#include "codemap/codemap.h"

struct function_names {
	const char *name;   /* never NULL */
	const char *module; /* or NULL */
};

/** Names for the functions of one binary. It belongs to one thread, and its texts live as long as
 * it. */
struct names;

/** The arguments must outlive the result. */
struct names *names_create(const struct codemap_sources *sources, struct codemap *map);
void names_destroy(struct names *names);

struct function_names names_of_function(struct names *names, const struct function *function);
/** The name of a source frame, inlined or not, in the code at `address`. Never NULL. */
const char *names_of_frame(struct names *names, const struct source_frame *frame,
                           struct elf_addr address);

/** For a symbol with no binary at hand: decoded if its spelling proves its language, else itself.
 */
const char *names_demangle(struct arena *arena, const char *symbol);
