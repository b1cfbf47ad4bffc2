#include "unwind/walk.h"

#include "unwind/expression.h"
#include "unwind/go.h"
#include "unwind/haskell.h"

/* Stacks switch at signal frames and coroutines, but not this often in one walk. */
enum { DESCENT_LIMIT = 64 };
/* A frame pointer that is further from the stack pointer is taken for some other value. */
enum { GUESSED_FRAME_LIMIT = 1 << 20 };

static bool evaluate(struct walk *walk, const struct unwind_rule *rule, struct bytes code,
                     const uint64_t *initial, uint64_t *ret)
{
	struct expression_input input = {walk->layout, &walk->registers, walk->memory,
	                                 rule->return_register};
	return expression_evaluate(code, &input, initial, ret);
}

static bool find_cfa(struct walk *walk, const struct unwind_rule *rule, uint64_t *ret)
{
	if (rule->cfa_register == NO_REGISTER)
		return evaluate(walk, rule, rule->cfa_expression, NULL, ret);
	if (!register_known(&walk->registers, rule->cfa_register))
		return false;
	*ret = walk->registers.value[rule->cfa_register] + rule->cfa_offset;
	return true;
}

/*
 * Compilers leave a register's rule in force after the epilogue has popped it. Its slot is then
 * below the stack pointer, outside a copy of the stack, and the register holds the value again.
 */
static bool load_saved(struct walk *walk, uint8_t number, uint64_t address, uint64_t *ret)
{
	const struct registers *registers = &walk->registers;
	if (address < registers->value[walk->layout->stack_pointer] && !walk->memory->move_window &&
	    register_known(registers, number)) {
		*ret = registers->value[number];
		return true;
	}
	return thread_memory_read(walk->memory, address, walk->layout->word_size, ret);
}

static bool recover(struct walk *walk, const struct unwind_rule *rule,
                    const struct saved_register *saved, uint64_t cfa, uint64_t *ret)
{
	struct bytes code = {saved->expression, saved->operand};
	switch (saved->how) {
	case RECOVER_AT_OFFSET:
		return load_saved(walk, saved->number, cfa + saved->operand, ret);
	case RECOVER_OFFSET:
		*ret = cfa + saved->operand;
		return true;
	case RECOVER_REGISTER:
		if (!register_known(&walk->registers,
		                    MIN((uint64_t)saved->operand, REGISTER_LIMIT)))
			return false;
		*ret = walk->registers.value[saved->operand];
		return true;
	case RECOVER_AT_EXPRESSION:
		return evaluate(walk, rule, code, &cfa, ret) &&
		       thread_memory_read(walk->memory, *ret, walk->layout->word_size, ret);
	case RECOVER_EXPRESSION:
		return evaluate(walk, rule, code, &cfa, ret);
	default:
		return false;
	}
}

/* Turns the registers into the caller's. */
static bool apply(struct walk *walk, const struct unwind_rule *rule)
{
	uint64_t cfa, values[REGISTER_LIMIT];
	uint32_t recovered = 0;
	if (!find_cfa(walk, rule, &cfa))
		return false;
	for (size_t i = 0; i < rule->saved_count; i++)
		recovered |= (uint32_t)recover(walk, rule, &rule->saved[i], cfa, &values[i]) << i;

	struct registers *registers = &walk->registers;
	register_set(registers, walk->layout->stack_pointer, cfa);
	for (size_t i = 0; i < rule->saved_count; i++) {
		if (recovered >> i & 1)
			register_set(registers, rule->saved[i].number, values[i]);
		else
			registers->known &= ~(UINT32_C(1) << rule->saved[i].number);
	}
	if (!register_known(registers, rule->return_register))
		return false;
	registers->pc = registers->value[rule->return_register] & walk->layout->address_mask;
	/* A return address serves once: the caller's own must come from the caller's rule. */
	registers->known &= ~(UINT32_C(1) << rule->return_register);
	return true;
}

static bool frame_pointer_is_plausible(const struct walk *walk)
{
	const struct register_layout *layout = walk->layout;
	uint64_t frame = walk->registers.value[layout->frame_pointer];
	return frame % layout->word_size == 0 &&
	       frame - walk->registers.value[layout->stack_pointer] < GUESSED_FRAME_LIMIT;
}

static bool end_with(enum walk_end *end, enum walk_end why)
{
	*end = why;
	return false;
}

static bool step_by_registers(struct walk *walk, const struct unwind_rule *rule, enum walk_end *end)
{
	if (rule->source == SOURCE_FRAME_POINTER && !frame_pointer_is_plausible(walk))
		return end_with(end, WALK_NO_RULE);
	if (!apply(walk, rule))
		return end_with(end, walk->memory->missed ? WALK_STACK_CUT : WALK_NO_REGISTER);
	/* Some thread libraries mark the root so. After a signal, 0 is a wild jump. */
	if (walk->registers.pc == 0 && !rule->signal_frame)
		return end_with(end, rule->source == SOURCE_TABLE ? WALK_ROOT : WALK_NO_RULE);
	return true;
}

static bool step_to_goroutine(struct walk *walk, const struct unwind_rule *rule, enum walk_end *end)
{
	switch (go_leave_system_stack(walk)) {
	case GO_SWITCHED:
		return true;
	case GO_ON_OWN:
		return step_by_registers(walk, rule, end);
	case GO_NO_CALLER:
		return end_with(end, WALK_ROOT);
	default:
		return end_with(end, walk->memory->missed ? WALK_STACK_CUT : WALK_NO_REGISTER);
	}
}

/* Turns the registers into the next native caller's, or says why the walk ends. */
static bool step(struct walk *walk, const struct unwind_rule *rule, id_vec *locations,
                 enum walk_end *end)
{
	walk->memory->missed = false;
	switch (rule->kind) {
	case RULE_REGISTERS:
		return step_by_registers(walk, rule, end);
	case RULE_GO_SWITCH:
		return step_to_goroutine(walk, rule, end);
	case RULE_HASKELL:
		*end = haskell_walk(walk, rule, locations);
		return *end == WALK_ROOT && walk->registers.pc;
	default:
		return end_with(end, rule->kind == RULE_ROOT ? WALK_ROOT : WALK_NO_RULE);
	}
}

/*
 * Code that keeps no frame pointer leaves its caller's in the register, which leads to the caller's
 * caller. That shows where the latter made a direct call: to compiled code, which has a rule.
 */
static bool checks_out(const struct unwind_rule *caller, enum rule_source source)
{
	return caller->kind != RULE_NOT_A_FRAME &&
	       !(source == SOURCE_FRAME_POINTER && caller->fixed_callee);
}

enum walk_end walk_stack(struct walk *walk, id_vec *locations)
{
	const uint64_t *stack_pointer = &walk->registers.value[walk->layout->stack_pointer];
	enum pc_kind kind = PC_EXACT;
	enum rule_source source = SOURCE_TABLE;
	for (size_t descents = 0; walk->frames_left;) {
		walk->frames_left--;
		struct site site = walk->site_at(walk->context, walk->registers.pc, kind);
		if (!checks_out(site.rule, source))
			return WALK_NO_RULE;
		if (!site.rule->unlisted)
			vec_push(locations, site.location);

		uint64_t before = *stack_pointer;
		enum walk_end end;
		if (!step(walk, site.rule, locations, &end))
			return end;
		if (*stack_pointer <= before && ++descents > DESCENT_LIMIT)
			return WALK_LOOP;
		kind = site.rule->signal_frame ? PC_EXACT : PC_RETURN;
		source = site.rule->source;
	}
	return WALK_AT_LIMIT;
}
