/* Tells a gap's instructions from its data: first where control certainly goes, then the rest. */
#include "base/sorted.h"
#include "codemap/flow/flow.h"

enum trust {
	TRUST_FULLY,    /* control gets here: whatever decodes is code */
	TRUST_IF_USUAL, /* it follows a call or has a label: it must look like code */
	TRUST_IF_WHOLE, /* it must look like code all the way to padding, a call or known code */
	TRUST_IF_LONG,  /* it follows data and nothing points to it: it must also not be short */
};

/* Data is easily taken for a byte or two of padding, or for an instruction or two. */
enum { CONVINCING_PADDING = 3, CONVINCING_RUN = 3 };

struct explorer {
	struct flow *flow;
	u64_vec targets, after_calls; /* still to be explored */
	VEC(struct instruction) run;
};

static bool is_decoded(const struct flow *flow, uint64_t address)
{
	return flow_marks_at(flow, address) & (MARK_INSTRUCTION | MARK_INTERIOR);
}

static bool read_instruction(const struct flow *flow, struct code_run *run, enum trust trust,
                             struct instruction *ret)
{
	uint64_t address = run->address;
	if (!code_next(flow->map, run, ret))
		return false;
	for (; address < run->address; address++)
		if (is_decoded(flow, address))
			return false;
	return trust == TRUST_FULLY || code_is_usual(flow->map, ret);
}

/* A number can pass for the address of padding. Functions that start with nops are aligned. */
static bool may_start_code(const struct flow *flow, uint64_t address)
{
	uint8_t guesses = address % FUNCTION_ALIGNMENT ? MARK_TAKEN | MARK_POINTED : 0;
	return flow_marks_at(flow, address) & ~guesses;
}

/* The first address from `address` on that is not padding, or that something is known of. */
static uint64_t skip_padding(const struct flow *flow, uint64_t address)
{
	struct code_run run = code_in(flow->map, (struct range){address, flow->gap.end});
	while (!may_start_code(flow, run.address) && code_next_padding(flow->map, &run))
		continue;
	return run.address;
}

static bool ends_stretch(const struct flow *flow, uint64_t address)
{
	uint64_t next = skip_padding(flow, address);
	return next == flow->gap.end || (next > address && next % sizeof(uint64_t) == 0) ||
	       (flow_marks_at(flow, next) & (MARK_INSTRUCTION | MARK_NAMED));
}

static bool ends_run(const struct flow *flow, const struct instruction *last, uint64_t next,
                     enum trust trust)
{
	if (last->control == CONTROL_CALL)
		return trust < TRUST_IF_WHOLE || !last->indirect || next == flow->gap.end;
	if (instruction_falls_through(last))
		return false;
	return trust < TRUST_IF_WHOLE || ends_stretch(flow, next);
}

/* Leaves `code` where the run ends or turns out not to be code. */
static bool read_run(struct explorer *explorer, struct code_run *code, enum trust trust)
{
	const struct flow *flow = explorer->flow;
	explorer->run.count = 0;
	/* Code may run on into a function that has a size. */
	while (code->bytes.size && !(flow_marks_at(flow, code->address) & MARK_INSTRUCTION)) {
		struct instruction instruction;
		if (!read_instruction(flow, code, trust, &instruction))
			return trust == TRUST_FULLY;
		vec_push(&explorer->run, instruction);
		if (ends_run(flow, &instruction, code->address, trust))
			return true;
	}
	return trust < TRUST_IF_WHOLE || code->bytes.size;
}

/* A single zero would decode together with the start of the next function. */
static bool is_zero_fill(const struct flow *flow, uint64_t address)
{
	struct cursor in = cursor_over(
	        code_in(flow->map, (struct range){address, flow->gap.end}).bytes, false);
	return cursor_uint(&in, flow->map->instructions->alignment) == 0;
}

static void accept_run(struct explorer *explorer, uint64_t address)
{
	struct flow *flow = explorer->flow;
	vec_each (instruction, &explorer->run) {
		flow_mark(flow, address, MARK_INSTRUCTION);
		for (size_t i = 1; i < instruction->size; i++)
			flow_mark(flow, address + i, MARK_INTERIOR);
		address += instruction->size;
		bool calls = instruction->control == CONTROL_CALL;
		if (calls && !is_zero_fill(flow, address))
			vec_push(&explorer->after_calls, address);
		if (!flow_holds(flow, instruction->target))
			continue;
		/* A call of the next instruction is a way to read the program counter. */
		bool enters = calls && (instruction->target != address || instruction->size != 5);
		flow_mark(flow, instruction->target, enters ? MARK_ENTRY : MARK_TARGET);
		vec_push(&explorer->targets, instruction->target);
	}
}

/* Gives `start` if it is code, or else how far the run got. */
static uint64_t try_run(struct explorer *explorer, uint64_t start, enum trust trust)
{
	if (is_decoded(explorer->flow, start))
		return start;
	struct code_run code =
	        code_in(explorer->flow->map, (struct range){start, explorer->flow->gap.end});
	if (!read_run(explorer, &code, trust) ||
	    (trust == TRUST_IF_LONG && explorer->run.count < CONVINCING_RUN))
		return MAX(code.address, start + 1);
	accept_run(explorer, start);
	return start;
}

/* A call may never return, so what follows it comes after all that is certain. */
static void follow_pending(struct explorer *explorer)
{
	u64_vec *targets = &explorer->targets, *after_calls = &explorer->after_calls;
	while (targets->count || after_calls->count) {
		if (targets->count)
			try_run(explorer, targets->at[--targets->count], TRUST_FULLY);
		else
			try_run(explorer, after_calls->at[--after_calls->count], TRUST_IF_USUAL);
	}
}

static void explore_marked(struct explorer *explorer, uint8_t mark, enum trust trust)
{
	struct flow *flow = explorer->flow;
	for (uint64_t address = flow->gap.start; address < flow->gap.end; address++) {
		if (flow_marks_at(flow, address) & mark) {
			uint64_t reached = try_run(explorer, address, trust);
			address = MAX(address + 1, reached) - 1;
		}
	}
	follow_pending(explorer);
}

/* Where code may start again after data. */
static uint64_t skip_data(const struct flow *flow, uint64_t address)
{
	for (; address < flow->gap.end && !flow_marks_at(flow, address); address++) {
		uint64_t aligned = address + -address % FUNCTION_ALIGNMENT;
		if (aligned - address >= CONVINCING_PADDING && aligned < flow->gap.end &&
		    code_is_padding(flow->map, (struct range){address, aligned}))
			return aligned;
	}
	return address;
}

static void explore_rest(struct explorer *explorer)
{
	struct flow *flow = explorer->flow;
	bool after_data = false;
	for (uint64_t address = flow->gap.start; address < flow->gap.end;) {
		if (is_decoded(flow, address)) {
			after_data = false;
			address++;
			continue;
		}
		address = skip_padding(flow, address);
		if (address == flow->gap.end)
			break;
		bool doubtful = after_data && !flow_marks_at(flow, address);
		uint64_t reached =
		        try_run(explorer, address, doubtful ? TRUST_IF_LONG : TRUST_IF_WHOLE);
		follow_pending(explorer);
		after_data = !is_decoded(flow, address);
		if (after_data)
			address = skip_data(flow, MAX(reached, address + 1));
	}
}

void flow_find_instructions(struct flow *flow)
{
	struct explorer explorer = {flow};
	explore_marked(&explorer, MARK_ENTRY, TRUST_FULLY);
	explore_marked(&explorer, MARK_LABEL, TRUST_IF_USUAL);
	explore_rest(&explorer);
	vec_deinit(&explorer.targets);
	vec_deinit(&explorer.after_calls);
	vec_deinit(&explorer.run);
}
