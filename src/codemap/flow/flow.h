/*
 * Evidence: labels, and control flow. The functions of a gap, which is code that no other evidence
 * covers, depend only on the gap and on the passes, never on what was recovered before.
 *
 * The steps: find the instructions, cut them into blocks, decide which blocks are entries, and give
 * each other block to the entry that leads to it.
 */
#pragma once

#include "codemap/code.h"

/** What is known of a byte of a gap. */
enum mark {
	MARK_INSTRUCTION = 1 << 0, /* one starts here */
	MARK_INTERIOR = 1 << 1,    /* of an instruction */
	MARK_TARGET = 1 << 2,      /* of a jump */
	MARK_ENTRY = 1 << 3,       /* certainly: it is called, or a function's label */
	MARK_LABEL = 1 << 4,
	MARK_TAKEN = 1 << 5,    /* code seems to take its address */
	MARK_POINTED = 1 << 6,  /* data seems to hold its address */
	MARK_BRANCHED = 1 << 7, /* to, conditionally, from outside the gap */
	MARK_NAMED = MARK_LABEL | MARK_TAKEN | MARK_POINTED | MARK_BRANCHED,
};

struct reference {
	uint64_t target;
	uint8_t mark;
};
typedef VEC(struct reference) reference_vec;

/** Compilers that align functions at all align them to this. */
enum { FUNCTION_ALIGNMENT = 16 };

/** Instructions that are entered only at the first and left only at the last. */
struct block {
	uint64_t start, end;
	uint64_t target;                 /* of its last instruction, or 0 */
	uint32_t first_edge, edge_count; /* where it jumps to within the gap */
	uint32_t region;                 /* how many entries lie at or before it */
	int32_t growth, lowest;          /* of the stack, at its end and on the way */
	uint8_t control;                 /* enum control */
	uint8_t marks;

	bool continues : 1;        /* to the next block; after a call, if that returns */
	bool ends_in_padding : 1;  /* which is run through */
	bool may_dispatch : 1;     /* its last instruction could be a jump through a table */
	bool resets_stack : 1;     /* so `growth` stops short of that */
	bool overwrites_saved : 1; /* before it pushes anything */
	bool may_not_return : 1;   /* it calls what elsewhere is the last thing that a function does
	                            */

	/* How it is reached. */
	bool looped_to : 1;   /* backwards within its region, which counts for nothing below */
	bool branched_to : 1; /* by a conditional branch */
	bool jumped_to : 1;
	bool is_case : 1;   /* of a jump table */
	bool from_afar : 1; /* from another region */
	bool straddled : 1; /* a jump within a function seems to pass over its start */

	bool inferred : 1; /* it is an entry, but not a certain one */

	struct function *owner;
};

struct flow {
	struct codemap *map;
	struct range gap;
	uint8_t *marks; /* for each byte */
	VEC(struct block) blocks;
	id_vec edges;
};

/** All that leads into the gaps from outside them, sorted by target. */
void flow_find_references(const struct codemap *map, const range_vec *gaps, reference_vec *ret);
/** Makes the gap's claims, in order of address. */
void flow_recover(struct codemap *map, struct range gap, const reference_vec *references);

void flow_find_instructions(struct flow *flow);
void flow_cut_blocks(struct flow *flow);
void flow_link_blocks(struct flow *flow);
void flow_number_regions(struct flow *flow);
void flow_choose_entries(struct flow *flow);
void flow_choose_owners(struct flow *flow);
/** Whether the code from `block` on uses a stack frame that it did not make. */
bool flow_needs_frame(const struct flow *flow, const struct block *block);

static inline bool flow_holds(const struct flow *flow, uint64_t address)
{
	return address >= flow->gap.start && address < flow->gap.end;
}

static inline uint8_t flow_marks_at(const struct flow *flow, uint64_t address)
{
	return flow_holds(flow, address) ? flow->marks[address - flow->gap.start] : 0;
}

static inline void flow_mark(struct flow *flow, uint64_t address, uint8_t mark)
{
	if (flow_holds(flow, address))
		flow->marks[address - flow->gap.start] |= mark;
}

/** NULL for the first. */
static inline const struct block *flow_before(const struct flow *flow, const struct block *block)
{
	return block == flow->blocks.at ? NULL : block - 1;
}

static inline struct block *flow_edge(const struct flow *flow, const struct block *from, size_t i)
{
	return &flow->blocks.at[flow->edges.at[from->first_edge + i]];
}

/** Whether padding has moved it to where a function would start. */
static inline bool flow_was_aligned(const struct flow *flow, const struct block *block)
{
	const struct block *before = flow_before(flow, block);
	return block->start % FUNCTION_ALIGNMENT == 0 &&
	       (!before || before->end < block->start || before->ends_in_padding);
}

/** Other than on return from a call. */
static inline bool flow_is_fallen_into(const struct flow *flow, const struct block *block)
{
	const struct block *before = flow_before(flow, block);
	return before && before->continues && before->control != CONTROL_CALL;
}
