#include "unwind/tables.h"

#include "unwind/cfi.h"

/* No start-up stub is longer than this. */
enum { ENTRY_STUB_LIMIT = 128 };

struct unwind_tables {
	const struct binary *binary;
	const struct debug_search *search;
	const struct register_layout *layout;
	struct binary *debug_file;
	bool eh_opened, debug_opened;
	struct frame_table *eh_frame, *debug_frame;
	struct arena arena;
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
	return tables;
}

void unwind_tables_destroy(struct unwind_tables *tables)
{
	if (tables->eh_frame)
		frame_table_destroy(tables->eh_frame);
	if (tables->debug_frame)
		frame_table_destroy(tables->debug_frame);
	if (tables->debug_file)
		binary_destroy(tables->debug_file);
	arena_deinit(&tables->arena);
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
	/* Naming looks for the same file, and is the one to report problems with it. */
	AUTO(interner_deinit) struct interner notes = {0};
	struct debug_search local = {.root = tables->search->root};
	tables->debug_file = debug_file_find(tables->binary, &local, &notes);
	return tables->debug_file ? frame_table_create(tables->debug_file, FRAMES_DEBUG) : NULL;
}

/* Gives the table that holds the FDE, or NULL. */
static struct frame_table *find_fde(struct unwind_tables *tables, uint64_t address, struct fde *ret)
{
	if (!tables->eh_opened)
		tables->eh_frame = frame_table_create(tables->binary, FRAMES_EH);
	tables->eh_opened = true;
	if (tables->eh_frame && frame_table_find(tables->eh_frame, (struct elf_addr){address}, ret))
		return tables->eh_frame;
	if (!tables->debug_opened)
		tables->debug_frame = open_debug_frame(tables);
	tables->debug_opened = true;
	if (tables->debug_frame &&
	    frame_table_find(tables->debug_frame, (struct elf_addr){address}, ret))
		return tables->debug_frame;
	return NULL;
}

static const struct unwind_rule *keep(struct unwind_tables *tables, const struct rule_draft *draft)
{
	size_t count = 0;
	for (size_t number = 0; number < REGISTER_LIMIT; number++)
		count += draft->registers[number].how != RECOVER_SAME;
	struct unwind_rule *rule = arena_alloc(&tables->arena, sizeof(*rule));
	struct saved_register *saved = arena_alloc(&tables->arena, count * sizeof(*saved));
	*rule = draft->rule;
	rule->saved = saved;
	rule->saved_count = count;
	for (size_t number = 0; number < REGISTER_LIMIT; number++) {
		if (draft->registers[number].how != RECOVER_SAME) {
			*saved = draft->registers[number];
			saved++->number = number;
		}
	}
	return rule;
}

/* The code at the entry point often has no unwind information, as it has no caller. */
static bool in_entry_stub(struct unwind_tables *tables, uint64_t address)
{
	uint64_t entry = tables->binary->entry;
	if (!entry || address - entry >= ENTRY_STUB_LIMIT)
		return false;
	struct fde fde;
	for (uint64_t between = entry; between < address; between++)
		if (find_fde(tables, between, &fde))
			return false;
	return true;
}

static const struct unwind_rule *rule_at(struct unwind_tables *tables, uint64_t address)
{
	struct fde fde;
	struct rule_draft draft;
	struct frame_table *table = find_fde(tables, address, &fde);
	if (table && cfi_rule_at(table, &fde, (struct elf_addr){address}, &draft))
		return keep(tables, &draft);
	return unwind_rule_of_kind(in_entry_stub(tables, address) ? RULE_ROOT : RULE_NONE);
}

static bool follows_call(const struct unwind_tables *tables, uint64_t address)
{
	for (size_t size = LONGEST_CALL; size > 0; size--) {
		struct bytes code =
		        binary_bytes_at(tables->binary, (struct elf_addr){address - size});
		if (code.size >= size)
			return tables->layout->ends_with_call((struct bytes){code.at, size});
	}
	return false;
}

const struct unwind_rule *unwind_tables_find(struct unwind_tables *tables, struct elf_addr *address,
                                             enum pc_kind kind)
{
	if (!tables->layout) {
		address->value -= kind == PC_RETURN;
		return unwind_rule_of_kind(RULE_NONE);
	}
	if (kind == PC_EXACT)
		return rule_at(tables, address->value);

	/* The kernel and makecontext plant return addresses that no call made. */
	struct fde fde;
	bool covered = find_fde(tables, address->value, &fde);
	if (covered && fde.cie.signal_frame)
		return rule_at(tables, address->value);
	if (follows_call(tables, address->value))
		return rule_at(tables, --address->value);
	return unwind_rule_of_kind(covered && fde.start == address->value ? RULE_ROOT
	                                                                  : RULE_NOT_A_FRAME);
}
