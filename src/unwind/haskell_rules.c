/*
 * Within a procedure, the top of the Haskell stack may hold a frame of its own, or half of one.
 * Reading the code from its entry and its return points tells where its callers' frames start.
 */
#include "codemap/runtimes/ghc_layout.h"
#include "unwind/haskell.h"

/* How far to look for the ends of a procedure. */
enum { REACH = 256 * 1024 };

static const struct unwind_rule *keep(const struct inference *inference, struct unwind_rule rule)
{
	return rule_store_keep(inference->store, &(struct rule_draft){rule});
}

const struct unwind_rule *haskell_rule_of_frame(const struct inference *inference, uint64_t address)
{
	struct ghc_table table;
	if (!ghc_table_before(inference->binary, (struct elf_addr){address}, &table) ||
	    !ghc_is_frame(table.type))
		return NULL;
	/* Neither waits for a result: one stores a thunk's value, the other links two chunks. */
	bool unlisted = table.type == GHC_UPDATE_FRAME || table.type == GHC_UNDERFLOW_FRAME;
	return keep(inference, (struct unwind_rule){
	                               .kind = RULE_HASKELL_FRAME,
	                               .unlisted = unlisted,
	                               .frame_type = table.type,
	                               .cfa_offset = (int64_t)table.frame_words * GHC_ALIGNMENT,
	                       });
}

static uint64_t procedure_start(const struct binary *binary, struct code_run code, uint64_t address)
{
	uint64_t entry = address - address % GHC_ALIGNMENT;
	uint64_t low = address - MIN(address - code.address, REACH);
	for (struct ghc_table table; entry >= low + GHC_ALIGNMENT; entry -= GHC_ALIGNMENT)
		if (ghc_table_before(binary, (struct elf_addr){entry}, &table) &&
		    !ghc_is_return_point(&table))
			break;
	return entry;
}

/* Each start is set up so that the stack's register has the offset 0 at the caller's frame. */
static uint64_t find_starts(const struct inference *inference, uint64_t first, uint64_t limit,
                            path_vec *starts)
{
	struct ghc_table table;
	for (uint64_t at = first;
	     (at = ghc_next_table(inference->binary, at, limit, &table)) < limit; at++) {
		if (at > first && !ghc_is_return_point(&table))
			return table.start;
		struct path path = {at, machine_at_start()};
		if (table.type != GHC_UNDERFLOW_FRAME && table.type != GHC_STOP_FRAME)
			path.machine.registers[inference->layout->haskell_stack].offset =
			        (int32_t)table.frame_words * -GHC_ALIGNMENT;
		vec_push(starts, path);
	}
	return limit;
}

struct reading {
	const struct inference *inference;
	const struct unwind_rule *last;
};

/* GHC's own back end keeps the stack pointer in one register; LLVM moves it about. */
static unsigned register_with_stack(const struct register_layout *layout,
                                    const struct machine *machine, uint32_t candidates)
{
	unsigned found = NO_REGISTER;
	for (unsigned number = 0; number < REGISTER_LIMIT; number++) {
		struct value value = machine->registers[number];
		if ((candidates >> number & 1) && value.base == layout->haskell_stack &&
		    !value.loaded && found != layout->haskell_stack)
			found = number;
	}
	return found;
}

static enum verdict note_rule(void *context, const struct visit *visit)
{
	struct reading *reading = context;
	const struct register_layout *layout = reading->inference->layout;
	bool calls = visit->instruction->control == CONTROL_CALL;
	unsigned base =
	        register_with_stack(layout, visit->machine, calls ? layout->preserved : UINT32_MAX);
	if (visit->instruction->unlikely)
		return END_PATH;
	if (base == NO_REGISTER)
		return FOLLOW;
	struct value native = visit->machine->registers[layout->stack_pointer];
	struct unwind_rule rule = {
	        .kind = RULE_HASKELL,
	        .cfa_register = base,
	        .cfa_offset = -(int64_t)visit->machine->registers[base].offset,
	        .native_pushed = native.base == layout->stack_pointer ? -native.offset : 0,
	};
	const struct unwind_rule *last = reading->last;
	if (!last || last->cfa_register != base || last->cfa_offset != rule.cfa_offset ||
	    last->native_pushed != rule.native_pushed)
		reading->last = keep(reading->inference, rule);
	rule_store_note(reading->inference->store, visit->code.address, reading->last);
	if (calls)
		rule_store_note(reading->inference->store, within_call(visit), reading->last);
	return FOLLOW;
}

static void read_procedure(const struct inference *inference, struct code_run code,
                           uint64_t address)
{
	uint64_t start = procedure_start(inference->binary, code, address);
	if (start < code.address || rule_store_find(inference->store, start))
		return;
	AUTO(vec_deinit) path_vec starts = {0};
	uint64_t limit = MIN(code.address + code.bytes.size, address + REACH);
	uint64_t end = find_starts(inference, start, limit, &starts);
	struct code_run procedure = {
	        {code.bytes.at + (start - code.address), MAX(start, end) - start}, start};
	struct reading reading = {inference};
	emulate(&(struct emulator){inference->layout, procedure, inference->binary, note_rule,
	                           &reading, true},
	        starts.at, starts.count);
}

const struct unwind_rule *haskell_rule_in_code(const struct inference *inference, uint64_t address,
                                               enum pc_kind kind)
{
	struct code_run code = emulator_code_around(inference->binary, address);
	if (address - code.address >= code.bytes.size)
		return NULL;
	if (!rule_store_find(inference->store, address))
		read_procedure(inference, code, address);
	const struct unwind_rule *rule = rule_store_find(inference->store, address);
	if (rule)
		return rule;
	/* Much of the runtime's own Cmm has no table. Unlike C, it returns only to the scheduler.
	 */
	rule = infer_from_return(inference, code, address + (kind == PC_RETURN), true);
	if (rule && rule->cfa_offset < GHC_SPILL_AREA)
		return NULL;
	return keep(inference,
	            (struct unwind_rule){.kind = RULE_HASKELL,
	                                 .cfa_register = inference->layout->haskell_stack});
}
