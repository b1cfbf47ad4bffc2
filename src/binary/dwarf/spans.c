#include "binary/dwarf/spans.h"

/* The spans that have begun, with the winner first. */
struct heap {
	dw_span_vec spans;
	enum dw_overlap rule;
};

static bool wins(const struct heap *heap, const struct dw_span *a, const struct dw_span *b)
{
	return heap->rule == LOWEST_OWNER_WINS ? a->owner < b->owner : a->owner > b->owner;
}

static void heap_push(struct heap *heap, struct dw_span span)
{
	size_t hole = heap->spans.count;
	vec_push(&heap->spans, span);
	struct dw_span *at = heap->spans.at;
	for (; hole && wins(heap, &span, &at[(hole - 1) / 2]); hole = (hole - 1) / 2)
		at[hole] = at[(hole - 1) / 2];
	at[hole] = span;
}

static void heap_pop(struct heap *heap)
{
	struct dw_span *at = heap->spans.at;
	size_t count = --heap->spans.count, hole = 0;
	for (size_t child; (child = 2 * hole + 1) < count; hole = child) {
		child += child + 1 < count && wins(heap, &at[child + 1], &at[child]);
		if (!wins(heap, &at[child], &at[count]))
			break;
		at[hole] = at[child];
	}
	at[hole] = at[count];
}

static void append(dw_span_vec *out, struct dw_span span)
{
	if (out->count && vec_last(out)->end == span.start && vec_last(out)->owner == span.owner)
		vec_last(out)->end = span.end;
	else
		vec_push(out, span);
}

struct dw_spans dw_spans_settle(struct arena *arena, dw_span_vec *spans, enum dw_overlap rule)
{
	vec_sort_by(spans, start);
	AUTO(vec_deinit) dw_span_vec out = {0};
	struct heap open = {.rule = rule};
	uint64_t reached = 0;
	for (size_t next = 0; next < spans->count || open.spans.count;) {
		uint64_t next_start = next < spans->count ? spans->at[next].start : UINT64_MAX;
		if (next < spans->count && (!open.spans.count || next_start <= reached)) {
			reached = next_start;
			heap_push(&open, spans->at[next++]);
		} else if (open.spans.at->end <= reached) {
			heap_pop(&open);
		} else {
			uint64_t end = MIN(open.spans.at->end, next_start);
			append(&out, (struct dw_span){reached, end, open.spans.at->owner});
			reached = end;
		}
	}
	vec_deinit(&open.spans);
	return (struct dw_spans){ARENA_ITEMS(arena, &out), out.count};
}
