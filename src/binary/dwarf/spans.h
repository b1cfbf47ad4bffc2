/* Address ranges that each belong to a numbered thing: a unit, a function, a line sequence. */
#pragma once

#include "base/arena.h"
#include "base/sorted.h"

struct dw_span {
	uint64_t start, end;
	uint64_t owner;
};
typedef VEC(struct dw_span) dw_span_vec;

/** Sorted and disjoint, for vec_covering. */
struct dw_spans {
	const struct dw_span *at;
	size_t count;
};

enum dw_overlap { LOWEST_OWNER_WINS, HIGHEST_OWNER_WINS };

/** Makes the spans disjoint, reordering `spans` on the way. The result lives in `arena`. */
struct dw_spans dw_spans_settle(struct arena *arena, dw_span_vec *spans, enum dw_overlap rule);

/** The index of the first span that ends after `address`; `count` if there is none. */
static inline size_t dw_spans_from(const struct dw_spans *spans, uint64_t address)
{
	return vec_count_up_to(spans, end, address);
}

/** A copy, in `arena`, of the items of a VEC. */
#define ARENA_ITEMS(arena, vec) \
	((void *)arena_copy(arena, (vec)->at, (vec)->count * sizeof(*(vec)->at)))
