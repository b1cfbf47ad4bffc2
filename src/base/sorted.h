/* Sorting and searching arrays by a uint64_t field, most often an address. */
#pragma once

#include "base/vec.h"

/** Stable, and linear in `count`. */
void sort_by_key(void *items, size_t count, size_t size, size_t key_offset);

static inline uint64_t key_of(const void *items, size_t i, size_t size, size_t key_offset)
{
	uint64_t key;
	memcpy(&key, (const char *)items + i * size + key_offset, sizeof(key));
	return key;
}

/** How many of the sorted items have a key of at most `key`. */
static inline size_t count_up_to(const void *items, size_t count, size_t size, size_t key_offset,
                                 uint64_t key)
{
	size_t low = 0;
	while (count > 0) {
		size_t half = count / 2;
		bool below = key_of(items, low + half, size, key_offset) <= key;
		low += below ? count - half : 0;
		count = half;
	}
	return low;
}

#define VEC_KEY(vec, field) \
	(vec)->at, (vec)->count, sizeof(*(vec)->at), offsetof(__typeof__(*(vec)->at), field)

#define vec_sort_by(vec, field) sort_by_key(VEC_KEY(vec, field))
#define vec_count_up_to(vec, field, key) count_up_to(VEC_KEY(vec, field), key)

/** The last item whose `field` is at most `key`, or NULL. */
#define vec_floor(vec, field, key)                                \
	({                                                        \
		size_t up_to_ = vec_count_up_to(vec, field, key); \
		up_to_ ? &(vec)->at[up_to_ - 1] : NULL;           \
	})

/** In sorted items with disjoint `start` and `end` fields, the one that holds `key`, or NULL. */
#define vec_covering(vec, key)                                   \
	({                                                       \
		__auto_type floor_ = vec_floor(vec, start, key); \
		floor_ && (key) < floor_->end ? floor_ : NULL;   \
	})
