/* Rules from reading a C library's code, against the unwind tables that its compiler wrote. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

#include "codemap/resolver.h"
#include "unwind/cfi.h"
#include "unwind/inferred.h"

struct tally {
	size_t asked, right, wrong;
};

static const struct saved_register *saved_in(const struct unwind_rule *rule, unsigned number)
{
	for (size_t i = 0; i < rule->saved_count; i++)
		if (rule->saved[i].number == number)
			return &rule->saved[i];
	return NULL;
}

/* A frame pointer points at the slot that holds the caller's, so either base can be checked. */
static void compare(const struct register_layout *layout, const struct unwind_rule *ours,
                    const struct rule_draft *theirs, struct tally *tally)
{
	tally->asked++;
	if (!ours || ours->kind != RULE_REGISTERS)
		return;
	bool same;
	if (ours->cfa_register == theirs->rule.cfa_register)
		same = ours->cfa_offset == theirs->rule.cfa_offset;
	else if (ours->cfa_register == layout->frame_pointer)
		same = ours->cfa_offset == -theirs->registers[layout->frame_pointer].operand;
	else
		return;
	const struct saved_register *link = saved_in(ours, layout->return_register);
	same &= link && link->operand == theirs->registers[layout->return_register].operand;
	tally->right += same;
	tally->wrong += !same;
}

static void compare_calls(struct inference *inference, struct frame_table *table,
                          const struct function *function, struct tally *tally)
{
	const struct instruction_set *instructions =
	        instruction_set_for(inference->layout->machine);
	struct fde fde;
	struct rule_draft theirs;
	if (!frame_table_find(table, (struct elf_addr){function->entry}, &fde))
		return;
	struct instruction instruction;
	for (uint64_t at = function->entry; at < fde.end; at += instruction.size) {
		struct elf_addr address = {at};
		if (!instructions->decode(binary_bytes_at(inference->binary, address), at,
		                          &instruction))
			return;
		if (instruction.control == CONTROL_CALL &&
		    cfi_rule_at(table, &fde, address, &theirs))
			compare(inference->layout, infer_from_entry(inference, function, at),
			        &theirs, tally);
	}
}

static void agrees_with_tables(void **state)
{
	AUTO(binary_destroy) struct binary *binary = NULL;
	AUTO(error_destroy) struct error *error = binary_open(*state, &binary);
	if (error) {
		error_destroy(TAKE(error));
		skip();
		return;
	}
	AUTO(resolver_destroy)
	struct resolver *resolver = resolver_create(binary, &(struct debug_search){0});
	AUTO(frame_table_destroy) struct frame_table *table = frame_table_create(binary, FRAMES_EH);
	AUTO(vec_deinit) function_vec functions = {0};
	codemap_functions(resolver->map, &functions);
	struct rule_store store = {0};
	struct inference inference = {register_layout_for(binary->machine, binary->pointer_size),
	                              &store, binary};
	struct tally tally = {0};
	vec_each (function, &functions)
		if ((*function)->symbol)
			compare_calls(&inference, table, *function, &tally);
	rule_store_deinit(&store);
	print_message("%zu calls: %zu right, %zu wrong\n", tally.asked, tally.right, tally.wrong);
	assert_true(tally.asked > 3000);
	assert_true(tally.right * 100 > tally.asked * 90);
	assert_true(tally.wrong * 100 < tally.asked);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
	        cmocka_unit_test_prestate(agrees_with_tables,
	                                  "/usr/lib/x86_64-linux-gnu/libc.so.6"),
	        cmocka_unit_test_prestate(agrees_with_tables,
	                                  "/usr/aarch64-linux-gnu/lib/libc.so.6"),
	        cmocka_unit_test_prestate(agrees_with_tables, "/usr/lib32/libc.so.6"),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
