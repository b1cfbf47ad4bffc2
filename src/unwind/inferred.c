#include "unwind/inferred.h"

#include "base/sorted.h"

static bool must_recover(const struct register_layout *layout, size_t number)
{
	return (layout->preserved >> number & 1) || number == layout->link_register;
}

/* Where a call pushes its return address, the caller's stack pointer is one word further. */
static int32_t pushed_by_call(const struct register_layout *layout)
{
	return layout->link_register == NO_REGISTER ? layout->word_size : 0;
}

static void start_draft(const struct register_layout *layout, uint8_t base, int64_t offset,
                        struct rule_draft *draft)
{
	memset(draft, 0, sizeof(*draft));
	draft->rule.kind = RULE_REGISTERS;
	draft->rule.source = SOURCE_CODE;
	draft->rule.return_register = layout->return_register;
	draft->rule.cfa_register = base;
	draft->rule.cfa_offset = offset;
}

static void set_saved(struct rule_draft *draft, size_t number, enum recovery how, int64_t operand)
{
	draft->registers[number].how = how;
	draft->registers[number].operand = operand;
}

/* The machine started at the address in question, and `value` is what the caller will get. */
static void recover_from_value(struct rule_draft *draft, size_t number, struct value value)
{
	const struct unwind_rule *rule = &draft->rule;
	if (value.base == rule->cfa_register)
		set_saved(draft, number, value.loaded ? RECOVER_AT_OFFSET : RECOVER_OFFSET,
		          value.offset - rule->cfa_offset);
	else if (!value_is_relative(value) || value.offset)
		set_saved(draft, number, RECOVER_UNDEFINED, 0);
	else if (value.base != number)
		set_saved(draft, number, RECOVER_REGISTER, value.base);
}

static bool draft_at_return(const struct register_layout *layout, const struct machine *machine,
                            struct rule_draft *draft)
{
	struct value top = machine->registers[layout->stack_pointer];
	if (!value_is_relative(top) || (top.base == layout->stack_pointer && top.offset < 0))
		return false;
	start_draft(layout, top.base, (int64_t)top.offset + pushed_by_call(layout), draft);
	for (size_t number = 0; number < REGISTER_LIMIT; number++)
		if (must_recover(layout, number) &&
		    !value_equal(machine->registers[number], (struct value){.base = number}))
			recover_from_value(draft, number, machine->registers[number]);
	if (pushed_by_call(layout))
		recover_from_value(draft, layout->return_register, machine_load(machine, top));
	return draft->registers[layout->return_register].how != RECOVER_UNDEFINED;
}

struct forward {
	const struct inference *inference;
	bool through_calls;
	size_t steps_left;
	const struct unwind_rule *found;
};

static enum verdict look_for_return(void *context, const struct visit *visit)
{
	struct forward *forward = context;
	const struct register_layout *layout = forward->inference->layout;
	const struct instruction *instruction = visit->instruction;
	if (!forward->steps_left--)
		return END_ALL;
	if (instruction->unlikely ||
	    (instruction->control == CONTROL_CALL && !forward->through_calls))
		return END_PATH;
	/* A jump through a slot of the global offset table is a tail call. */
	bool leaves = instruction->control == CONTROL_RETURN ||
	              (instruction->control == CONTROL_JUMP && instruction->indirect &&
	               instruction_set_for(layout->machine)->jump_slot(visit->code, 0));
	struct rule_draft draft;
	if (!leaves || !draft_at_return(layout, visit->machine, &draft))
		return FOLLOW;
	forward->found = rule_store_keep(forward->inference->store, &draft);
	return END_ALL;
}

const struct unwind_rule *infer_from_return(const struct inference *inference, struct code_run code,
                                            uint64_t address, bool through_calls)
{
	enum { STEP_LIMIT = 4096 };
	struct forward forward = {inference, through_calls, STEP_LIMIT};
	struct emulator emulator = {inference->layout, code, inference->binary, look_for_return,
	                            &forward};
	/* Code that needs a register to return knows that its callees leave that one alone. */
	emulator.careful_callees = true;
	emulate(&emulator, &(struct path){address, machine_at_start()}, 1);
	return forward.found;
}

/* The slot on the stack that holds what a register held at the entry, or NULL. */
static const struct slot *slot_saving(const struct register_layout *layout,
                                      const struct machine *machine, size_t number)
{
	for (const struct slot *slot = machine->slots; slot < machine->slots + machine->slot_count;
	     slot++)
		if (slot->address.base == layout->stack_pointer &&
		    value_equal(slot->value, (struct value){.base = number}))
			return slot;
	return NULL;
}

static bool points_into_stack(const struct register_layout *layout, struct value value)
{
	return value.base == layout->stack_pointer && !value.loaded;
}

/* A true frame pointer is best: on another path here, the stack pointer may have moved. */
static unsigned choose_base(const struct register_layout *layout, const struct machine *machine)
{
	const struct slot *record = slot_saving(layout, machine, layout->frame_pointer);
	if (record && value_equal(record->address, machine->registers[layout->frame_pointer]))
		return layout->frame_pointer;
	if (points_into_stack(layout, machine->registers[layout->stack_pointer]))
		return layout->stack_pointer;
	for (size_t number = 0; number < REGISTER_LIMIT; number++)
		if ((layout->preserved >> number & 1) &&
		    points_into_stack(layout, machine->registers[number]))
			return number;
	return NO_REGISTER;
}

/* The machine started at the function's entry. */
static bool draft_in_function(const struct register_layout *layout, const struct machine *machine,
                              struct rule_draft *draft)
{
	/* The ABI marks a thread's first function so. */
	if (value_equal(machine->registers[layout->frame_pointer],
	                (struct value){.base = BASE_ZERO}) &&
	    !slot_saving(layout, machine, layout->frame_pointer)) {
		start_draft(layout, 0, 0, draft);
		draft->rule.kind = RULE_ROOT;
		return true;
	}
	unsigned base = choose_base(layout, machine);
	if (base == NO_REGISTER)
		return false;
	int64_t pushed = pushed_by_call(layout);
	start_draft(layout, base, pushed - machine->registers[base].offset, draft);
	for (size_t number = 0; number < REGISTER_LIMIT; number++) {
		if (!must_recover(layout, number))
			continue;
		const struct slot *slot = slot_saving(layout, machine, number);
		if (slot)
			set_saved(draft, number, RECOVER_AT_OFFSET, slot->address.offset - pushed);
		else if (!value_equal(machine->registers[number], (struct value){.base = number}))
			set_saved(draft, number, RECOVER_UNDEFINED, 0);
	}
	if (pushed)
		set_saved(draft, layout->return_register, RECOVER_AT_OFFSET, -pushed);
	return true;
}

struct reading {
	const struct inference *inference;
	range_vec ranges;
	struct rule_draft last_draft;
	const struct unwind_rule *last;
};

static bool same_draft(const struct rule_draft *a, const struct rule_draft *b)
{
	for (size_t i = 0; i < REGISTER_LIMIT; i++)
		if (a->registers[i].how != b->registers[i].how ||
		    a->registers[i].operand != b->registers[i].operand)
			return false;
	return a->rule.kind == b->rule.kind && a->rule.cfa_register == b->rule.cfa_register &&
	       a->rule.cfa_offset == b->rule.cfa_offset;
}

static enum verdict note_rule(void *context, const struct visit *visit)
{
	struct reading *reading = context;
	struct rule_store *store = reading->inference->store;
	struct rule_draft draft;
	if (!vec_covering(&reading->ranges, visit->code.address))
		return END_PATH;
	if (!draft_in_function(reading->inference->layout, visit->machine, &draft))
		return FOLLOW;
	if (!reading->last || !same_draft(&draft, &reading->last_draft)) {
		reading->last = rule_store_keep(store, &draft);
		reading->last_draft = draft;
	}
	rule_store_note(store, visit->code.address, reading->last);
	if (visit->instruction->control == CONTROL_CALL)
		rule_store_note(store, within_call(visit), reading->last);
	return FOLLOW;
}

const struct unwind_rule *infer_from_entry(const struct inference *inference,
                                           const struct function *function, uint64_t address)
{
	if (!rule_store_find(inference->store, function->entry)) {
		struct reading reading = {inference};
		codemap_ranges(function, &reading.ranges);
		struct emulator emulator = {
		        inference->layout, emulator_code_around(inference->binary, function->entry),
		        inference->binary, note_rule, &reading};
		emulate(&emulator, &(struct path){function->entry, machine_at_start()}, 1);
		vec_deinit(&reading.ranges);
	}
	return rule_store_find(inference->store, address);
}

const struct unwind_rule *infer_from_frame_pointer(const struct inference *inference)
{
	const struct register_layout *layout = inference->layout;
	int64_t word = layout->word_size;
	struct rule_draft draft;
	start_draft(layout, layout->frame_pointer, 2 * word, &draft);
	draft.rule.source = SOURCE_FRAME_POINTER;
	for (size_t number = 0; number < REGISTER_LIMIT; number++)
		if (must_recover(layout, number))
			set_saved(&draft, number, RECOVER_UNDEFINED, 0);
	set_saved(&draft, layout->frame_pointer, RECOVER_AT_OFFSET, -2 * word);
	set_saved(&draft, layout->return_register, RECOVER_AT_OFFSET, -word);
	return rule_store_keep(inference->store, &draft);
}

const struct unwind_rule *infer_signal_return(const struct inference *inference, struct bytes code)
{
	const struct register_layout *layout = inference->layout;
	const struct signal_return *known = layout->signal_return;
	if (!known || code.size < known->code.size ||
	    memcmp(code.at, known->code.at, known->code.size) != 0)
		return NULL;
	struct rule_draft draft;
	start_draft(layout, layout->stack_pointer, known->offset, &draft);
	draft.rule.signal_frame = true;
	draft.rule.return_register = known->numbers.at[known->numbers.size - 1];
	for (size_t i = 0; i < known->numbers.size; i++)
		set_saved(&draft, known->numbers.at[i], RECOVER_AT_OFFSET,
		          (int64_t)i * layout->word_size);
	return rule_store_keep(inference->store, &draft);
}
