/* Links blocks by their jumps, direct or through tables. */
#include "base/sorted.h"
#include "codemap/flow/flow.h"

enum {
	NEAR_BLOCKS = 3,   /* before a jump, usually hold the check of its index and its table */
	FAR_BLOCKS = 256,  /* are searched for a table's address that was loaded before a loop */
	MOST_CASES = 4096, /* are read from one table */
};

struct dispatch {
	uint64_t address; /* of the table */
	struct jump_table table;
	uint32_t block;
};
typedef VEC(struct dispatch) dispatch_vec;

static bool find_table(const struct flow *flow, const struct block *jump, size_t reach,
                       struct jump_table *ret)
{
	const struct block *first = jump;
	for (; reach && flow_before(flow, first) && !(first->marks & MARK_ENTRY); reach--)
		first--;
	return flow->map->instructions->jump_table(
	        code_in(flow->map, (struct range){first->start, jump->end}), ret);
}

static void find_dispatches(const struct flow *flow, dispatch_vec *ret)
{
	vec_each (block, &flow->blocks) {
		struct jump_table table;
		if (block->may_dispatch && (find_table(flow, block, NEAR_BLOCKS, &table) ||
		                            find_table(flow, block, FAR_BLOCKS, &table)))
			vec_push(ret, {table.address, table, block - flow->blocks.at});
	}
	vec_sort_by(ret, address);
}

/* A table whose index is not checked ends at the next table, or where its entries stray. */
static void add_cases(struct flow *flow, const struct dispatch *dispatch, uint64_t next_table)
{
	const struct jump_table *table = &dispatch->table;
	struct block *jump = &flow->blocks.at[dispatch->block];
	struct cursor in =
	        binary_cursor(flow->map->sources.binary,
	                      code_in(flow->map, (struct range){table->address, next_table}).bytes);
	bool only_functions = !table->base;
	jump->first_edge = flow->edges.count;
	for (uint64_t i = 0; i < MOST_CASES && (!table->count || i < table->count); i++) {
		uint64_t target = jump_table_read(&in, table);
		const struct block *to = in.failed ? NULL : vec_covering(&flow->blocks, target);
		if (!table->count && (!to || to->region != jump->region ||
		                      !(flow_marks_at(flow, target) & MARK_INSTRUCTION)))
			break;
		if (!to)
			continue;
		only_functions &= target % FUNCTION_ALIGNMENT == 0 || (to->marks & MARK_ENTRY);
		vec_push(&flow->edges, to - flow->blocks.at);
	}
	if (only_functions)
		flow->edges.count = jump->first_edge;
	jump->edge_count = flow->edges.count - jump->first_edge;
}

static void add_table_edges(struct flow *flow)
{
	AUTO(vec_deinit) dispatch_vec dispatches = {0};
	find_dispatches(flow, &dispatches);
	vec_each (dispatch, &dispatches) {
		size_t next = vec_count_up_to(&dispatches, address, dispatch->address);
		/* Of the many jumps that an interpreter makes through one table, one will do. */
		if (dispatch == dispatches.at || dispatch[-1].address != dispatch->address)
			add_cases(flow, dispatch,
			          next < dispatches.count ? dispatches.at[next].address
			                                  : UINT64_MAX);
	}
}

static void add_direct_edges(struct flow *flow)
{
	vec_each (block, &flow->blocks) {
		const struct block *to = block->target && block->control != CONTROL_CALL
		                                 ? vec_covering(&flow->blocks, block->target)
		                                 : NULL;
		if (!to)
			continue;
		block->first_edge = flow->edges.count;
		block->edge_count = 1;
		vec_push(&flow->edges, to - flow->blocks.at);
	}
}

static void note_arrival(const struct block *from, struct block *to)
{
	to->is_case |= !from->target;
	if (to->region == from->region && to <= from) {
		to->looped_to = true;
		return;
	}
	to->from_afar |= to->region != from->region;
	to->branched_to |= from->control == CONTROL_BRANCH;
	to->jumped_to |= from->control == CONTROL_JUMP;
}

static bool may_be_tail_call(const struct block *from, const struct block *to, bool fallen_into)
{
	return from->control == CONTROL_JUMP && !to->is_case && !to->branched_to && !fallen_into;
}

static void find_straddled(struct flow *flow)
{
	AUTO(free) int32_t *change = NEW_ARRAY(int32_t, flow->blocks.count + 1);
	vec_each (from, &flow->blocks) {
		for (size_t i = 0; i < from->edge_count; i++) {
			const struct block *to = flow_edge(flow, from, i);
			if (to->region != from->region || (to->marks & MARK_ENTRY) ||
			    may_be_tail_call(from, to, flow_is_fallen_into(flow, to)))
				continue;
			change[MIN(from, to) - flow->blocks.at + 1]++;
			change[MAX(from, to) - flow->blocks.at + 1]--;
		}
	}
	int32_t open = 0;
	for (size_t i = 0; i < flow->blocks.count; i++) {
		open += change[i];
		flow->blocks.at[i].straddled = open > 0;
	}
}

void flow_link_blocks(struct flow *flow)
{
	add_direct_edges(flow);
	add_table_edges(flow);
	vec_each (from, &flow->blocks)
		for (size_t i = 0; i < from->edge_count; i++)
			note_arrival(from, flow_edge(flow, from, i));
	find_straddled(flow);
}
