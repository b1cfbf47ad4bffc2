/* Spreads each function from its entry over the blocks, along the surest ways first. */
#include "codemap/flow/flow.h"

enum reach {
	REACH_NEAR,     /* by control flow, up to the next entry */
	REACH_FAR,      /* and beyond, to cold parts */
	REACH_ADJACENT, /* on to code that cannot be a function, and that no jump leads to */
	REACH_ANY_CALL, /* past calls that may not return */
	REACH_COUNT
};

struct spread {
	struct flow *flow;
	enum reach reach;
	id_vec pending;
};

static void give(struct spread *spread, struct block *block, struct function *owner)
{
	if (block->owner)
		return;
	block->owner = owner;
	vec_push(&spread->pending, block - spread->flow->blocks.at);
}

/* Landing pads, and cases of a table that could not be read, lie among their function's blocks. */
static bool belongs_with(const struct block *block, const struct block *next)
{
	if (next->branched_to || next->jumped_to || next->is_case)
		return false;
	return next->straddled || (next->start == block->end && !(next->marks & MARK_NAMED) &&
	                           block->owner->evidence != EVIDENCE_LABEL);
}

static bool reaches_next(const struct spread *spread, const struct block *block)
{
	const struct block *next = block + 1;
	if (!block->continues)
		return spread->reach >= REACH_ADJACENT && belongs_with(block, next);
	if (block->control != CONTROL_CALL || spread->reach >= REACH_ANY_CALL)
		return true;
	return !next->from_afar && (!block->may_not_return || spread->reach >= REACH_ADJACENT);
}

static void follow_pending(struct spread *spread)
{
	struct flow *flow = spread->flow;
	while (spread->pending.count) {
		struct block *block = &flow->blocks.at[spread->pending.at[--spread->pending.count]];
		for (size_t i = 0; i < block->edge_count; i++) {
			struct block *to = flow_edge(flow, block, i);
			if (spread->reach >= REACH_FAR || to->region == block->region)
				give(spread, to, block->owner);
		}
		if (block != vec_last(&flow->blocks) && reaches_next(spread, block))
			give(spread, block + 1, block->owner);
	}
}

static void start_function(struct spread *spread, struct block *block)
{
	struct codemap *map = spread->flow->map;
	struct function *function = survey_add_function(
	        map, block->start, block->marks & MARK_LABEL ? EVIDENCE_LABEL : EVIDENCE_FLOW);
	survey_name_from_symbols(map, function);
	give(spread, block, function);
	/* What only code outside the gap leads to may be a part of a function there. */
	uint8_t named = block->marks & MARK_NAMED;
	bool certain = (block->marks & MARK_ENTRY) && !block->inferred;
	if (!certain && named && !(named & (MARK_LABEL | MARK_POINTED))) {
		surveyed(function)->may_be_part = true;
		surveyed(function)->is_no_entry =
		        named == MARK_BRANCHED || flow_needs_frame(spread->flow, block);
	}
}

/* Even if it starts like no function. Assembly aligns what it reaches through computed jumps. */
static bool is_meant_to_run(const struct flow *flow, const struct block *block)
{
	return (block->marks & MARK_NAMED) ||
	       (flow_was_aligned(flow, block) && block->control != CONTROL_TRAP);
}

void flow_choose_owners(struct flow *flow)
{
	struct spread spread = {flow};
	vec_each (block, &flow->blocks)
		if (block->marks & MARK_ENTRY)
			start_function(&spread, block);
	follow_pending(&spread);
	while (spread.reach + 1 < REACH_COUNT) {
		spread.reach++;
		for (size_t i = 0; i < flow->blocks.count; i++)
			if (flow->blocks.at[i].owner)
				vec_push(&spread.pending, i);
		follow_pending(&spread);
	}
	vec_each (block, &flow->blocks) {
		if (!block->owner && is_meant_to_run(flow, block)) {
			start_function(&spread, block);
			follow_pending(&spread);
		}
	}
	vec_deinit(&spread.pending);
}
