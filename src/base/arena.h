/* Memory that never moves and is released all at once. Zero-initialise the arena. */
#pragma once

#include "base/mem.h"

struct arena {
	struct arena_block *blocks;
	char *next;
	size_t left;
};

/** Zeroed, and aligned to 8 bytes. */
ALLOCATES void *arena_alloc(struct arena *arena, size_t size);
/** A copy of `length` bytes with a NUL after them. */
ALLOCATES char *arena_copy(struct arena *arena, const void *bytes, size_t length);
ALLOCATES char *arena_string(struct arena *arena, const char *text);
ALLOCATES PRINTF(2, 3) char *arena_printf(struct arena *arena, const char *format, ...);
void arena_deinit(struct arena *arena);
DEFINE_DEINIT(arena_deinit, struct arena)
