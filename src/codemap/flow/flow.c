#include "codemap/flow/flow.h"

#include "base/sorted.h"

/* More padding than this between a function's blocks is not there to align a loop. */
enum { LONGEST_ALIGNMENT = 64 };

/* Some number in a large program's data is bound to look like a pointer into padding. */
static bool is_chance(const struct flow *flow, const struct reference *reference)
{
	struct code_run run = code_in(flow->map, (struct range){reference->target, flow->gap.end});
	return reference->mark == MARK_POINTED && reference->target % FUNCTION_ALIGNMENT &&
	       code_next_padding(flow->map, &run);
}

static void mark_references(struct flow *flow, const reference_vec *references)
{
	size_t i = vec_count_up_to(references, target, flow->gap.end - 1);
	for (; i > 0 && references->at[i - 1].target >= flow->gap.start; i--)
		if (!is_chance(flow, &references->at[i - 1]))
			flow_mark(flow, references->at[i - 1].target, references->at[i - 1].mark);
}

static void claim_blocks(struct flow *flow)
{
	claim_vec *claims = &flow->map->pending;
	vec_each (block, &flow->blocks) {
		if (!block->owner)
			continue;
		const struct block *before = flow_before(flow, block);
		if (before && before->owner == block->owner &&
		    (before->continues ||
		     (block->start - before->end < LONGEST_ALIGNMENT &&
		      code_is_padding(flow->map, (struct range){before->end, block->start}))))
			vec_last(claims)->end = block->end;
		else
			vec_push(claims, {block->start, block->end, block->owner});
	}
}

void flow_recover(struct codemap *map, struct range gap, const reference_vec *references)
{
	struct flow flow = {map, gap, NEW_ARRAY(uint8_t, gap.end - gap.start)};
	mark_references(&flow, references);
	flow_find_instructions(&flow);
	flow_cut_blocks(&flow);
	flow_link_blocks(&flow);
	flow_choose_entries(&flow);
	flow_choose_owners(&flow);
	claim_blocks(&flow);
	free(flow.marks);
	vec_deinit(&flow.blocks);
	vec_deinit(&flow.edges);
}
