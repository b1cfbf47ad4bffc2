/* Gives each distinct string one id, counting from 0. Zero-initialise it. */
#pragma once

#include "base/arena.h"
#include "base/index.h"
#include "base/vec.h"

struct interner {
	string_vec strings; /* by id; each lives as long as the interner */
	struct index index;
	struct arena arena;
};

/** NULL gives NO_ID. */
uint32_t intern(struct interner *interner, const char *text);
/** The text ends after `length` bytes, or at a NUL among them. */
uint32_t intern_bytes(struct interner *interner, const char *text, size_t length);
PRINTF(2, 3) uint32_t intern_printf(struct interner *interner, const char *format, ...);

/** NO_ID if the text has not been interned. */
uint32_t interner_find(const struct interner *interner, const char *text);

/** NO_ID gives NULL. */
static inline const char *interned(const struct interner *interner, uint32_t id)
{
	return id == NO_ID ? NULL : interner->strings.at[id];
}

void interner_deinit(struct interner *interner);
DEFINE_DEINIT(interner_deinit, struct interner)
