/* Decides which of the blocks that nothing is seen to call are the entries of functions. */
#include "codemap/flow/flow.h"

/* How much of a function is looked at to see whether it starts like one. */
enum { TRACE_LIMIT = 32, STACK_ALIGNMENT = 16 };

/* What the code from a block on, up to its first calls, does with the stack. */
struct shape {
	bool needs_frame; /* it uses one that it did not make, or leaves one behind */
	bool odd_call;    /* with the stack not aligned as the ABI wants */
	bool makes_frame;
	bool leaves; /* it does more than trap */
};

struct trace {
	struct step {
		const struct block *block;
		int32_t height;
	} steps[TRACE_LIMIT];
	size_t count;
};

static void visit(struct trace *trace, const struct block *block, int32_t height)
{
	for (size_t i = 0; i < trace->count; i++)
		if (trace->steps[i].block == block)
			return;
	if (trace->count < TRACE_LIMIT && !(block->marks & MARK_ENTRY))
		trace->steps[trace->count++] = (struct step){block, height};
}

static void judge_block(const struct flow *flow, struct step step, struct shape *shape)
{
	const struct block *block = step.block;
	int32_t height = step.height + block->growth;
	shape->needs_frame |=
	        step.height + block->lowest < 0 || (step.height == 0 && block->overwrites_saved);
	shape->makes_frame |= height > 0;
	shape->leaves |= block->control != CONTROL_TRAP;
	if (block->resets_stack)
		shape->needs_frame |= height == 0;
	else if (block->control == CONTROL_RETURN)
		shape->needs_frame |= height != 0;
	else if (block->control == CONTROL_CALL)
		shape->odd_call |= !height || (height + flow->map->instructions->call_growth) %
		                                      STACK_ALIGNMENT;
}

static struct shape shape_from(const struct flow *flow, const struct block *first)
{
	struct shape shape = {0};
	struct trace trace;
	trace.count = 0;
	trace.steps[trace.count++] = (struct step){first, 0};
	for (size_t next = 0; next < trace.count && !shape.needs_frame; next++) {
		struct step step = trace.steps[next];
		const struct block *block = step.block;
		judge_block(flow, step, &shape);
		if (block->resets_stack || block->control == CONTROL_CALL)
			continue;
		if (block->continues)
			visit(&trace, block + 1, step.height + block->growth);
		if (block->target && block->edge_count)
			visit(&trace, flow_edge(flow, block, 0), step.height + block->growth);
	}
	return shape;
}

bool flow_needs_frame(const struct flow *flow, const struct block *block)
{
	return shape_from(flow, block).needs_frame;
}

static bool has_public_label(const struct flow *flow, const struct block *block)
{
	struct symbol_run run = survey_symbols_at(flow->map, block->start);
	vec_each (symbol, &run)
		if (symbol->binding != STB_LOCAL)
			return true;
	return false;
}

static bool is_pointed_to(const struct block *block)
{
	return block->marks & (MARK_TAKEN | MARK_POINTED);
}

/* Whether other code leads to it in a way that it would not lead to a function. */
static bool is_led_to(const struct flow *flow, const struct block *block)
{
	if (block->is_case ||
	    (block->looped_to && block->straddled && !(block->marks & MARK_TAKEN)))
		return true;
	if (flow_is_fallen_into(flow, block))
		return !(is_pointed_to(block) && flow_was_aligned(flow, block));
	return block->branched_to && !is_pointed_to(block);
}

/* Whether it is where a call returns to, for all that its surroundings show. */
static bool seems_returned_to(const struct flow *flow, const struct block *block)
{
	const struct block *before = flow_before(flow, block);
	return before && before->continues && before->control == CONTROL_CALL &&
	       !before->may_not_return && !is_pointed_to(block) && !block->from_afar &&
	       !flow_was_aligned(flow, block);
}

static bool starts_like_function(const struct flow *flow, const struct block *block)
{
	struct shape shape = shape_from(flow, block);
	bool stands_alone = shape.leaves && !shape.needs_frame;
	bool has_prologue = stands_alone && shape.makes_frame && !shape.odd_call;
	bool aligned = block->start % FUNCTION_ALIGNMENT == 0;
	if (seems_returned_to(flow, block))
		return has_prologue && !block->straddled;
	if (block->straddled)
		return has_prologue || (stands_alone && aligned && (block->marks & MARK_TAKEN));
	if (stands_alone)
		return !shape.odd_call || shape.makes_frame || (block->marks & MARK_NAMED) ||
		       (flow_was_aligned(flow, block) && !block->jumped_to);
	/* Assembly need not keep to the calling convention. */
	return !block->jumped_to &&
	       ((block->marks & MARK_LABEL) || (aligned && is_pointed_to(block)));
}

/* `after_label`: the entry before it has a label, and so owns whatever it leads to. */
static bool is_entry(const struct flow *flow, const struct block *block, bool after_label)
{
	if ((block->marks & MARK_LABEL) && has_public_label(flow, block))
		return true;
	bool follows =
	        seems_returned_to(flow, block) || (block->jumped_to && !block->from_afar &&
	                                           !(block->marks & (MARK_LABEL | MARK_TAKEN)));
	return !(after_label && follows) && !is_led_to(flow, block) &&
	       starts_like_function(flow, block);
}

void flow_choose_entries(struct flow *flow)
{
	bool after_label = false;
	vec_each (block, &flow->blocks) {
		block->inferred =
		        !(block->marks & MARK_ENTRY) && is_entry(flow, block, after_label);
		if (block->inferred)
			block->marks |= MARK_ENTRY;
		if (block->marks & MARK_ENTRY)
			after_label = block->marks & MARK_LABEL;
	}
	flow_number_regions(flow);
}
