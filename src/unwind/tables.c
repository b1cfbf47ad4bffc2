#include "unwind/tables.h"

#include "codemap/runtimes/ghc_layout.h"
#include "unwind/cfi.h"
#include "unwind/go.h"
#include "unwind/haskell.h"

/* No start-up stub is longer than this. */
enum { ENTRY_STUB_LIMIT = 128 };

struct unwind_tables {
	const struct binary *binary;
	const struct debug_search *search;
	const struct register_layout *layout;
	struct binary *debug_file;
	bool opened, debug_opened, ghc_checked;
	struct frame_table *eh_frame, *debug_frame;
	struct go_table *go;
	enum ghc_layout ghc;
	struct codemap *map;   /* made only for code that nothing else describes */
	struct interner notes; /* never shown: naming meets the same problems, and reports them */
	struct rule_store store;
	struct inference inference;
};

struct unwind_tables *unwind_tables_create(const struct binary *binary,
                                           const struct debug_search *search)
{
	struct unwind_tables *tables = NEW(struct unwind_tables);
	tables->binary = binary;
	tables->search = search;
	tables->layout = binary->big_endian
	                         ? NULL
	                         : register_layout_for(binary->machine, binary->pointer_size);
	tables->inference = (struct inference){tables->layout, &tables->store, binary};
	return tables;
}

void unwind_tables_destroy(struct unwind_tables *tables)
{
	if (tables->map)
		codemap_destroy(tables->map);
	go_table_destroy(tables->go);
	if (tables->eh_frame)
		frame_table_destroy(tables->eh_frame);
	if (tables->debug_frame)
		frame_table_destroy(tables->debug_frame);
	if (tables->debug_file)
		binary_destroy(tables->debug_file);
	interner_deinit(&tables->notes);
	rule_store_deinit(&tables->store);
	free(tables);
}

const struct unwind_rule *unwind_rule_of_kind(enum rule_kind kind)
{
	static const struct unwind_rule rules[] = {
	        [RULE_NONE] = {.kind = RULE_NONE},
	        [RULE_NOT_A_FRAME] = {.kind = RULE_NOT_A_FRAME},
	        [RULE_ROOT] = {.kind = RULE_ROOT},
	};
	return &rules[kind];
}

static struct frame_table *open_debug_frame(struct unwind_tables *tables)
{
	struct frame_table *own = frame_table_create(tables->binary, FRAMES_DEBUG);
	if (own)
		return own;
	struct debug_search local = {.root = tables->search->root};
	tables->debug_file = debug_file_find(tables->binary, &local, &tables->notes);
	return tables->debug_file ? frame_table_create(tables->debug_file, FRAMES_DEBUG) : NULL;
}

static bool find_in(struct frame_table *table, uint64_t address, struct fde *ret)
{
	return table && frame_table_find(table, (struct elf_addr){address}, ret);
}

/* Go's .debug_frame says nothing of its switches between stacks. */
static bool follows_go(const struct unwind_tables *tables)
{
	return tables->go && tables->layout->goroutine != NO_REGISTER;
}

/* Gives the table that holds the FDE, or NULL. */
static struct frame_table *find_fde(struct unwind_tables *tables, uint64_t address, struct fde *ret)
{
	if (find_in(tables->eh_frame, address, ret))
		return tables->eh_frame;
	if (!tables->debug_opened && !follows_go(tables))
		tables->debug_frame = open_debug_frame(tables);
	tables->debug_opened = true;
	return find_in(tables->debug_frame, address, ret) ? tables->debug_frame : NULL;
}

/* GHC_ABSENT for what .eh_frame covers, as GHC writes none. */
static enum ghc_layout haskell_at(struct unwind_tables *tables, uint64_t address)
{
	struct fde fde;
	if (find_in(tables->eh_frame, address, &fde))
		return GHC_ABSENT;
	if (!tables->ghc_checked)
		tables->ghc = ghc_layout_of(tables->binary);
	tables->ghc_checked = true;
	return tables->ghc;
}

static const struct function *function_at(struct unwind_tables *tables, uint64_t address)
{
	if (!tables->map)
		tables->map =
		        codemap_create(&(struct codemap_sources){.binary = tables->binary,
		                                                 .debug_file = tables->debug_file,
		                                                 .go = tables->go,
		                                                 .notes = &tables->notes});
	return codemap_find(tables->map, (struct elf_addr){address});
}

/* The code that runs straight on from the entry point has no caller, and often no rule. */
static bool in_entry_stub(const struct unwind_tables *tables, uint64_t address)
{
	const struct instruction_set *instructions = instruction_set_for(tables->layout->machine);
	uint64_t at = tables->binary->entry;
	if (!at || address - at >= ENTRY_STUB_LIMIT)
		return false;
	struct instruction instruction = {0};
	for (; at <= address; at += instruction.size) {
		bool after_call = instruction.control == CONTROL_CALL;
		struct bytes code = binary_bytes_at(tables->binary, (struct elf_addr){at});
		if (!instruction_falls_through(&instruction) ||
		    !instructions->decode(code, at, &instruction) ||
		    (after_call && instruction.padding))
			return false;
	}
	return true;
}

/* The code that ends a signal's handling leaves the stack alone, so one rule holds for all of it.
 */
static const struct unwind_rule *in_signal_return(struct unwind_tables *tables, uint64_t address)
{
	const struct signal_return *known = tables->layout->signal_return;
	const struct unwind_rule *rule = NULL;
	for (size_t back = 0; known && !rule && back < known->code.size; back++)
		rule = infer_signal_return(
		        &tables->inference,
		        binary_bytes_at(tables->binary, (struct elf_addr){address - back}));
	return rule;
}

/* From the most certain way to the least. */
static const struct unwind_rule *infer(struct unwind_tables *tables, uint64_t address,
                                       enum pc_kind kind)
{
	const struct inference *inference = &tables->inference;
	struct code_run code = emulator_code_around(tables->binary, address);
	const struct unwind_rule *rule = rule_store_find(&tables->store, address);
	if (in_entry_stub(tables, address))
		return unwind_rule_of_kind(RULE_ROOT);
	if (kind == PC_EXACT) {
		const struct unwind_rule *certain = in_signal_return(tables, address);
		if (!certain)
			certain = infer_from_return(inference, code, address, false);
		rule = certain ? certain : rule;
	}
	const struct function *function = rule ? NULL : function_at(tables, address);
	if (function)
		rule = infer_from_entry(inference, function, address);
	if (!rule)
		rule = infer_from_return(inference, code, address + (kind == PC_RETURN), true);
	return rule ? rule : infer_from_frame_pointer(inference);
}

/* For a return address, `address` is within the call. */
static const struct unwind_rule *rule_at(struct unwind_tables *tables, uint64_t address,
                                         enum call_kind call)
{
	enum pc_kind kind = call == CALL_NONE ? PC_EXACT : PC_RETURN;
	enum ghc_layout ghc = haskell_at(tables, address);
	/* Read as if it were C, Haskell would seem to be called from some stale address. */
	if (ghc == GHC_UNRECOGNISED)
		return unwind_rule_of_kind(RULE_NONE);
	const struct unwind_rule *haskell =
	        ghc == GHC_RECOGNISED ? haskell_rule_in_code(&tables->inference, address, kind)
	                              : NULL;
	if (haskell)
		return haskell;
	struct fde fde;
	struct rule_draft draft;
	struct frame_table *table = find_fde(tables, address, &fde);
	if (!table || !cfi_rule_at(table, &fde, (struct elf_addr){address}, &draft))
		return infer(tables, address, kind);
	if (kind == PC_EXACT && tables->layout->link_register != NO_REGISTER &&
	    draft.rule.kind == RULE_REGISTERS && cfi_is_coarse(table, &fde)) {
		const struct function *function = function_at(tables, address);
		const struct unwind_rule *read =
		        function ? infer_from_entry(&tables->inference, function, address) : NULL;
		if (read)
			return read;
	}
	draft.rule.fixed_callee = call == CALL_DIRECT;
	return rule_store_keep(&tables->store, &draft);
}

static enum call_kind call_before(const struct unwind_tables *tables, uint64_t address)
{
	for (size_t size = LONGEST_CALL; size > 0; size--) {
		struct bytes code =
		        binary_bytes_at(tables->binary, (struct elf_addr){address - size});
		if (code.size >= size)
			return tables->layout->ends_with_call((struct bytes){code.at, size});
	}
	return CALL_NONE;
}

static const struct unwind_rule *rule_after_return(struct unwind_tables *tables,
                                                   struct elf_addr *address)
{
	/* The kernel and makecontext plant return addresses that no call made. */
	static const struct unwind_rule planted = {.kind = RULE_ROOT, .fixed_callee = true};
	struct fde fde;
	bool covered = find_fde(tables, address->value, &fde);
	if (covered && fde.cie.signal_frame)
		return rule_at(tables, address->value, CALL_NONE);
	const struct unwind_rule *signal =
	        infer_signal_return(&tables->inference, binary_bytes_at(tables->binary, *address));
	if (signal)
		return signal;
	enum call_kind call = call_before(tables, address->value);
	if (call != CALL_NONE)
		return rule_at(tables, --address->value, call);
	return covered && fde.start == address->value ? &planted
	                                              : unwind_rule_of_kind(RULE_NOT_A_FRAME);
}

/* A signal's return code ends with its system call, so a thread in that call is past its end. */
static const struct unwind_rule *rule_at_pc(struct unwind_tables *tables, struct elf_addr *address)
{
	struct fde fde;
	if (!find_in(tables->eh_frame, address->value, &fde) &&
	    find_in(tables->eh_frame, address->value - 1, &fde) && fde.cie.signal_frame)
		address->value--;
	return rule_at(tables, address->value, CALL_NONE);
}

const struct unwind_rule *unwind_tables_find(struct unwind_tables *tables, struct elf_addr *address,
                                             enum pc_kind kind)
{
	if (!tables->layout) {
		address->value -= kind == PC_RETURN;
		return unwind_rule_of_kind(RULE_NONE);
	}
	if (!tables->opened) {
		tables->eh_frame = frame_table_create(tables->binary, FRAMES_EH);
		tables->go = go_table_create(tables->binary);
		tables->opened = true;
	}
	const struct unwind_rule *rule = NULL;
	if (kind == PC_CONTINUATION) {
		if (haskell_at(tables, address->value) == GHC_RECOGNISED)
			rule = haskell_rule_of_frame(&tables->inference, address->value);
		return rule ? rule : unwind_rule_of_kind(RULE_NOT_A_FRAME);
	}
	if (follows_go(tables))
		rule = go_rule(&tables->inference, tables->go, address, kind);
	if (rule)
		return rule;
	return kind == PC_EXACT ? rule_at_pc(tables, address) : rule_after_return(tables, address);
}
