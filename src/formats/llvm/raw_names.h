/* The names in a raw profile, which its records refer to by hash. Zero-initialise it. */
#pragma once

#include "base/error.h"
#include "base/interner.h"
#include "base/map.h"

struct raw_names {
	struct interner texts;
	struct map by_hash;
};

MUST_USE struct error *raw_names_read(struct raw_names *names, struct bytes section);
/** NULL if there is none. */
const char *raw_names_find(const struct raw_names *names, uint64_t hash);
void raw_names_deinit(struct raw_names *names);
DEFINE_DEINIT(raw_names_deinit, struct raw_names)
