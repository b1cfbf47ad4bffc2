/* All that is known about a binary's code. A resolver belongs to one thread. */
#pragma once

#include "codemap/names/names.h"

struct resolver {
	struct codemap_sources sources;
	struct codemap *map;
	struct names *names;
	struct interner notes; /* what a reader should know about these names; it may grow */
	struct debug_search search;
	struct binary *debug_file;
};

/** `binary` and the search's root must outlive the result. */
struct resolver *resolver_create(const struct binary *binary, const struct debug_search *search);
void resolver_destroy(struct resolver *resolver);
DEFINE_DESTROY(resolver_destroy, struct resolver)

struct place {
	const struct function *function;   /* or NULL */
	const struct source_frame *frames; /* innermost first; valid until the next look-up */
	size_t frame_count;
};

struct place resolver_find(struct resolver *resolver, struct elf_addr address);
