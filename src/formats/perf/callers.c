#include "formats/perf/callers.h"

#include "arch/instruction.h"
#include "unwind/cfi.h"

void skipped_callers_deinit(struct skipped_callers *callers)
{
	vec_each (code, &callers->objects) {
		if (code->frames)
			frame_table_destroy(code->frames);
		map_deinit(&code->leaves);
		map_deinit(&code->calls);
	}
	vec_deinit(&callers->objects);
	map_deinit(&callers->object_ids);
	vec_deinit(&callers->entries);
}

static struct chained_code *code_of(struct skipped_callers *callers, const struct object *object)
{
	uint32_t *id = map_slot(&callers->object_ids, (uintptr_t)object);
	if (*id == NO_ID) {
		*id = callers->objects.count;
		vec_push(&callers->objects, {frame_table_create(object->binary, FRAMES_EH)});
	}
	return &callers->objects.at[*id];
}

/* The start of the code at `address` if it has no frame there, or else UNKNOWN. */
static uint64_t frameless_entry(const struct binary *binary, struct frame_table *frames,
                                uint64_t address)
{
	const struct register_layout *layout =
	        register_layout_for(binary->machine, binary->pointer_size);
	struct fde fde;
	struct rule_draft draft;
	if (!layout || !frames || !frame_table_find(frames, (struct elf_addr){address}, &fde) ||
	    !cfi_rule_at(frames, &fde, (struct elf_addr){address}, &draft))
		return UNKNOWN;
	bool frameless = layout->link_register == NO_REGISTER
	                         ? draft.rule.cfa_register == layout->stack_pointer
	                         : draft.registers[layout->link_register].how == RECOVER_SAME;
	return frameless ? fde.start : UNKNOWN;
}

static bool is_stub(const struct binary *binary, uint64_t address)
{
	vec_each (section, &binary->sections)
		if (address - section->address < section->size && strstr(section->name, "plt"))
			return true;
	return false;
}

/* The function that a direct call before `address` goes to, or else UNKNOWN. */
static uint64_t called_entry(const struct binary *binary, struct frame_table *frames,
                             uint64_t address)
{
	const struct instruction_set *set = instruction_set_for(binary->machine);
	for (size_t size = 1; set && frames && size <= LONGEST_CALL; size++) {
		struct instruction call;
		struct fde fde;
		struct bytes code = binary_bytes_at(binary, (struct elf_addr){address - size});
		if (set->decode(code, address - size, &call) && call.size == size &&
		    call.control == CONTROL_CALL && !call.indirect &&
		    frame_table_find(frames, (struct elf_addr){call.target}, &fde) &&
		    fde.start == call.target)
			return is_stub(binary, call.target) ? UNKNOWN : call.target;
	}
	return UNKNOWN;
}

/* One of the two above, remembered, and in runtime addresses. */
static uint64_t entry_for(struct skipped_callers *callers, const struct address_space *space,
                          uint64_t address, bool is_leaf)
{
	const struct mapping *mapping = space_find(space, address);
	if (!mapping || !mapping->object->binary)
		return UNKNOWN;
	struct chained_code *code = code_of(callers, mapping->object);
	uint32_t *place = map_slot(is_leaf ? &code->leaves : &code->calls, address - mapping->bias);
	if (*place == NO_ID) {
		*place = callers->entries.count;
		vec_push(&callers->entries,
		         (is_leaf ? frameless_entry : called_entry)(
		                 mapping->object->binary, code->frames, address - mapping->bias));
	}
	uint64_t entry = callers->entries.at[*place];
	return entry == UNKNOWN ? UNKNOWN : entry + mapping->bias;
}

bool skipped_caller(struct skipped_callers *callers, const struct address_space *space,
                    uint64_t leaf, uint64_t next, uint64_t *ret)
{
	if (entry_for(callers, space, leaf, true) == UNKNOWN)
		return false;
	*ret = entry_for(callers, space, next, false);
	return true;
}
