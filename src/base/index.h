/*
 * A hash index over rows that live elsewhere, usually in a VEC: it maps hashes to row ids and
 * leaves the comparison to its user. Zero-initialise it.
 *
 *	index_each (id, &by_key, hash)
 *		if (rows.at[id].key == key)
 *			return id;
 *	index_add(&by_key, hash, rows.count);
 */
#pragma once

#include "base/base.h"

struct index_slot {
	uint32_t hash;
	uint32_t id; /* NO_ID in an empty slot */
};

struct index {
	struct index_slot *slots;
	uint32_t mask, count;
};

void index_add(struct index *index, uint32_t hash, uint32_t id);
void index_deinit(struct index *index);
DEFINE_DEINIT(index_deinit, struct index)

static inline uint32_t index_next(const struct index *index, uint32_t hash, uint32_t *position)
{
	if (!index->slots)
		return NO_ID;
	for (;;) {
		struct index_slot slot = index->slots[(*position)++ & index->mask];
		if (slot.id == NO_ID || slot.hash == hash)
			return slot.id;
	}
}

/** Visits each id that was added with `hash`. */
#define index_each(id, index, hash) \
	for (uint32_t position_ = (hash), id; (id = index_next(index, hash, &position_)) != NO_ID;)

static inline uint32_t hash_pair(uint64_t a, uint64_t b)
{
	uint64_t mixed = (a ^ (a >> 29)) * UINT64_C(0x9e3779b97f4a7c15) + b;
	return ((mixed ^ (mixed >> 32)) * UINT64_C(0xd6e8feb86659fd93)) >> 32;
}

uint32_t hash_bytes(const void *bytes, size_t size);
