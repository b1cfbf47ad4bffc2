#include "unwind/go.h"

static bool is_one_of(const struct go_function *function, const char *const *names)
{
	while (*names && !equal(*names, function->name))
		names++;
	return *names;
}

/* A goroutine that has left its stack seems to have been stopped in this stand-in. */
static bool is_stand_in(const struct go_function *function)
{
	return equal(function->name, "runtime.systemstack_switch");
}

const struct unwind_rule *go_rule(const struct inference *inference, const struct go_table *table,
                                  struct elf_addr *address, enum pc_kind kind)
{
	static const char *const switching[] = {"runtime.systemstack", "runtime.asmcgocall",
	                                        "runtime.morestack", NULL};
	/* A signal handler makes it seem that the interrupted instruction called these. */
	static const char *const injected[] = {"runtime.asyncPreempt", "runtime.sigpanic0",
	                                       "runtime.sigpanic", NULL};
	const struct register_layout *layout = inference->layout;
	struct go_function function;
	struct elf_addr within = *address;
	if (!go_table_find(table, within, &function) || !is_stand_in(&function))
		within.value -= kind == PC_RETURN;
	int32_t size = go_table_find(table, within, &function)
	                       ? go_frame_size(table, &function, within)
	                       : -1;
	if (size < 0)
		return NULL;

	/* mcall parks its goroutine for good, and cgocallback makes its frame fit the table. */
	bool is_root =
	        function.is_root || (kind == PC_RETURN && equal(function.name, "runtime.mcall"));
	bool switches = is_one_of(&function, switching);
	if (function.sets_stack && !is_root && !switches &&
	    !equal(function.name, "runtime.cgocallback"))
		return NULL;
	*address = within;
	struct rule_draft draft = {{
	        .kind = is_root    ? RULE_ROOT
	                : switches ? RULE_GO_SWITCH
	                           : RULE_REGISTERS,
	        .signal_frame = is_one_of(&function, injected),
	        .unlisted = is_stand_in(&function),
	        .return_register = layout->return_register,
	        .cfa_register = layout->stack_pointer,
	        .cfa_offset = (int64_t)size + layout->word_size,
	}};
	draft.registers[layout->return_register] =
	        (struct saved_register){.how = RECOVER_AT_OFFSET, .operand = -layout->word_size};
	draft.registers[layout->frame_pointer].how = RECOVER_UNDEFINED;
	return rule_store_keep(inference->store, &draft);
}

/* The first words of the runtime's g, a goroutine. Its assembly and its linker rely on them. */
enum { STACK_LOW, STACK_HIGH, THREAD = 6, SAVED_SP, SAVED_PC, GOROUTINE_WORDS };
/* An m, a thread, starts with its g0. Its current goroutine is among these words. */
enum { THREAD_WORDS = 32, WORD = 8, LOWEST_POINTER = 1 << 16 };

static bool read_words(struct walk *walk, uint64_t address, uint64_t *words, size_t count)
{
	if (address < LOWEST_POINTER || address % WORD)
		return false;
	for (size_t i = 0; i < count; i++)
		if (!thread_memory_read(walk->memory, address + i * WORD, WORD, &words[i]))
			return false;
	return true;
}

/*
 * The place of m.curg differs between versions. Apart from g0, the only other goroutine that points
 * back at the thread is the one for signals, which has no saved registers.
 */
enum go_switch go_leave_system_stack(struct walk *walk)
{
	struct registers *registers = &walk->registers;
	uint8_t number = walk->layout->goroutine, stack_pointer = walk->layout->stack_pointer;
	uint64_t goroutine[GOROUTINE_WORDS], thread[THREAD_WORDS];
	if (!register_known(registers, number) ||
	    !read_words(walk, registers->value[number], goroutine, GOROUTINE_WORDS))
		return GO_UNKNOWN;
	uint64_t self = goroutine[THREAD], top = registers->value[stack_pointer];
	if (!read_words(walk, self, thread, THREAD_WORDS) ||
	    !read_words(walk, thread[0], goroutine, GOROUTINE_WORDS) || goroutine[THREAD] != self)
		return GO_UNKNOWN;
	for (size_t i = THREAD_WORDS; i-- > 1;) {
		if (thread[i] == thread[0] ||
		    !read_words(walk, thread[i], goroutine, GOROUTINE_WORDS) ||
		    goroutine[THREAD] != self)
			continue;
		if (top >= goroutine[STACK_LOW] && top < goroutine[STACK_HIGH])
			return GO_ON_OWN;
		if (goroutine[SAVED_SP] <= goroutine[STACK_LOW] ||
		    goroutine[SAVED_SP] >= goroutine[STACK_HIGH])
			continue;
		registers->pc = goroutine[SAVED_PC];
		register_set(registers, stack_pointer, goroutine[SAVED_SP]);
		return GO_SWITCHED;
	}
	return GO_NO_CALLER;
}
