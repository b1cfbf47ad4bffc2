/* A typed, growing array. Zero-initialise it. Pushing may move the items. */
#pragma once

#include "base/mem.h"

#define VEC(type)                       \
	struct {                        \
		type *at;               \
		size_t count, capacity; \
	}

typedef VEC(uint32_t) id_vec;
typedef VEC(uint64_t) u64_vec;
typedef VEC(const char *) string_vec;

/** Makes room for `more` items beyond those present. */
#define vec_reserve(vec, more)                                                                  \
	do {                                                                                    \
		size_t needed_ = (vec)->count + (more);                                         \
		if (!(vec)->at || needed_ > (vec)->capacity) {                                  \
			(vec)->capacity = MAX(needed_, (vec)->capacity * 2 + 4);                \
			(vec)->at = mem_resize((vec)->at, (vec)->capacity, sizeof(*(vec)->at)); \
		}                                                                               \
	} while (0)

#define vec_push(vec, ...)                                  \
	do {                                                \
		__typeof__(*(vec)->at) item_ = __VA_ARGS__; \
		vec_reserve(vec, 1);                        \
		(vec)->at[(vec)->count++] = item_;          \
	} while (0)

/** Grows to at least `wanted` items. Each byte of the new ones is `fill`: 0, or 0xff for NO_ID. */
#define vec_grow(vec, wanted, fill)                                                         \
	do {                                                                                \
		size_t wanted_ = (wanted);                                                  \
		if (!(vec)->at || wanted_ > (vec)->count) {                                 \
			size_t more_ = wanted_ - (vec)->count;                              \
			vec_reserve(vec, more_);                                            \
			memset((vec)->at + (vec)->count, fill, more_ * sizeof(*(vec)->at)); \
			(vec)->count = wanted_;                                             \
		}                                                                           \
	} while (0)

#define vec_last(vec) (&(vec)->at[(vec)->count - 1])

#define vec_each(item, vec) \
	for (__auto_type item = (vec)->at; item && item < (vec)->at + (vec)->count; item++)

#define vec_sort(vec, compare) \
	((vec)->count > 1 ? qsort((vec)->at, (vec)->count, sizeof(*(vec)->at), compare) : (void)0)

#define vec_deinit(vec) (free((vec)->at), (void)memset(vec, 0, sizeof(*(vec))))

/* AUTO(vec_deinit) suits every VEC, as each starts with its pointer. */
static inline void vec_deinit_at_scope_end(void *vec)
{
	void *items;
	memcpy(&items, vec, sizeof(items));
	free(items);
}
