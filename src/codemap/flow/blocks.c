/* Cuts a gap's instructions into blocks. */
#include "base/map.h"
#include "codemap/flow/flow.h"

/* Keeps sums of `growth` from overflowing. */
enum { LARGEST_FRAME = 1 << 24 };

static void track_stack(struct block *block, const struct instruction *instruction)
{
	if (block->resets_stack)
		return;
	block->overwrites_saved |= instruction->overwrites_saved && block->growth <= 0;
	int64_t growth = (int64_t)block->growth + instruction->stack_growth;
	block->resets_stack = growth < -LARGEST_FRAME || growth > LARGEST_FRAME;
	if (!block->resets_stack)
		block->growth = (int32_t)growth;
	block->lowest = MIN(block->lowest, block->growth);
}

static void extend(struct block *block, const struct instruction *instruction)
{
	block->end += instruction->size;
	block->target = instruction->target;
	block->control = instruction->control;
	block->may_dispatch = instruction->control == CONTROL_JUMP && !instruction->target &&
	                      !instruction->through_slot;
	block->continues = instruction_falls_through(instruction);
	block->ends_in_padding = instruction->padding && block->continues;
	track_stack(block, instruction);
}

static void add_instruction(struct flow *flow, uint64_t address,
                            const struct instruction *instruction)
{
	uint8_t marks = flow_marks_at(flow, address);
	struct block *last = flow->blocks.count ? vec_last(&flow->blocks) : NULL;
	bool leads = marks != MARK_INSTRUCTION;
	bool reached = last && last->continues && last->control != CONTROL_CALL;
	/* After a call, padding is a function's only if the call returns. */
	if (instruction->padding && !leads && !reached) {
		if (last && instruction->control == CONTROL_TRAP)
			last->continues = false;
		return;
	}
	if (leads || !reached || last->control != CONTROL_NEXT)
		vec_push(&flow->blocks, {address, address, .marks = marks});
	extend(vec_last(&flow->blocks), instruction);
}

static void end_flow(struct flow *flow)
{
	if (flow->blocks.count)
		vec_last(&flow->blocks)->continues = false;
}

static void find_calls_that_may_not_return(struct flow *flow)
{
	AUTO(map_deinit) struct map callees = {0};
	vec_each (block, &flow->blocks)
		if (block->control == CONTROL_CALL && block->target &&
		    (!block->continues || (block[1].marks & MARK_ENTRY)))
			*map_slot(&callees, block->target) = 0;
	vec_each (block, &flow->blocks)
		block->may_not_return =
		        block->control == CONTROL_CALL && map_get(&callees, block->target) != NO_ID;
}

void flow_number_regions(struct flow *flow)
{
	uint32_t region = 0;
	vec_each (block, &flow->blocks) {
		region += (block->marks & MARK_ENTRY) != 0;
		block->region = region;
	}
}

void flow_cut_blocks(struct flow *flow)
{
	struct code_run run = code_in(flow->map, flow->gap);
	while (run.bytes.size) {
		uint64_t address = run.address;
		struct instruction instruction;
		if ((flow_marks_at(flow, address) & MARK_INSTRUCTION) &&
		    code_next(flow->map, &run, &instruction)) {
			add_instruction(flow, address, &instruction);
		} else {
			end_flow(flow);
			code_advance(&run, 1);
		}
	}
	end_flow(flow);
	find_calls_that_may_not_return(flow);
	flow_number_regions(flow);
}
