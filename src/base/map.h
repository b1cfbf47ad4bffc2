/* A hash map from 64-bit keys to 32-bit ids. Zero-initialise it. */
#pragma once

#include "base/index.h"
#include "base/vec.h"

struct map_entry {
	uint64_t key;
	uint32_t value;
};

struct map {
	VEC(struct map_entry) entries; /* in order of insertion */
	struct index index;
};

/** NO_ID if the key is absent. */
uint32_t map_get(const struct map *map, uint64_t key);
/** Where the key's value is kept, until the next insertion. A new key starts with NO_ID. */
uint32_t *map_slot(struct map *map, uint64_t key);
void map_deinit(struct map *map);
DEFINE_DEINIT(map_deinit, struct map)

static inline uint64_t pair_key(uint32_t a, uint32_t b)
{
	return (uint64_t)a << 32 | b;
}
