#include "process/sites.h"

#include "process/jit.h"
#include "unwind/inferred.h"

/* Enough bytes that generated code will not match a binary's by chance. */
enum { COMPARED_SIZE = 256 };

uint32_t location_in_object(struct converter *converter, struct object *object, uint64_t address)
{
	if (object->kind == OBJECT_GENERATED)
		return jit_add_location(converter, object, address);
	struct profile *profile = converter->profile;
	/* Addresses in the kernel are secret, and those in a missing file are mere offsets. */
	struct profile_location row = {object_profile_binary(object, profile), NO_ID,
	                               object->kind == OBJECT_BINARY ? address : UNKNOWN};
	if (object->kind != OBJECT_BINARY && object->kind != OBJECT_KERNEL)
		return profile_location(profile, row);
	vec_push(&profile->locations, row);
	namer_ask(converter->namer, object, address, profile->locations.count - 1);
	return profile->locations.count - 1;
}

/* A frame pointer misleads in code that has set up no frame, so read the code where possible. */
static const struct unwind_rule *rule_in_generated(const struct site_finder *finder,
                                                   struct object *object, uint64_t pc,
                                                   enum pc_kind kind)
{
	enum { PAGE = 4096 };
	struct inference inference = {finder->layout, &object->generated_rules};
	__auto_type read_memory = finder->converter->source->read_memory;
	uint8_t bytes[2 * PAGE];
	struct code_run code = {{bytes, 0}, pc - pc % PAGE};
	while (kind == PC_EXACT && read_memory && code.bytes.size < sizeof(bytes) &&
	       read_memory(finder->process->pid, code.address + code.bytes.size,
	                   bytes + code.bytes.size, PAGE))
		code.bytes.size += PAGE;
	const struct unwind_rule *rule = infer_from_return(&inference, code, pc, false);
	return rule ? rule : infer_from_frame_pointer(&inference);
}

static struct site make_site(const struct site_finder *finder, struct object *object, uint64_t pc,
                             enum pc_kind kind)
{
	struct elf_addr address = {pc};
	const struct unwind_rule *rule =
	        unwind_rule_of_kind(kind == PC_CONTINUATION ? RULE_NOT_A_FRAME : RULE_NONE);
	if (object->tables && !finder->trusted)
		rule = unwind_tables_find(object->tables, &address, kind);
	else
		address.value -= kind == PC_RETURN;
	if (object->kind == OBJECT_GENERATED && !finder->trusted && rule->kind == RULE_NONE)
		rule = rule_in_generated(finder, object, pc, kind);
	if (rule->kind == RULE_NOT_A_FRAME)
		return (struct site){rule, NO_ID};
	return (struct site){rule, location_in_object(finder->converter, object, address.value)};
}

static struct site site_in_object(const struct site_finder *finder, struct object *object,
                                  uint64_t pc, enum pc_kind kind)
{
	uint32_t *id = map_slot(&object->site_ids, pc << 3 | (uint64_t)finder->trusted << 2 | kind);
	if (*id == NO_ID) {
		*id = object->sites.count;
		vec_push(&object->sites, make_site(finder, object, pc, kind));
	}
	return object->sites.at[*id];
}

/* To get huge pages, some programs copy their code to memory without a file, in the same place. */
static void recognise_copied_code(const struct site_finder *finder, struct mapping *mapping,
                                  uint64_t pc)
{
	struct object *replaced = TAKE(mapping->replaced);
	struct bytes original =
	        binary_bytes_at(replaced->binary, (struct elf_addr){pc - mapping->bias});
	uint8_t now[COMPARED_SIZE];
	size_t size = MIN(MIN(original.size, sizeof(now)), mapping->end - pc);
	__auto_type read_memory = finder->converter->source->read_memory;
	if (!size)
		return;
	/* Where the bytes cannot be compared: unlike a library, the program is never unloaded. */
	bool readable = read_memory && read_memory(finder->process->pid, pc, now, size);
	if (readable ? memcmp(now, original.at, size) == 0 : replaced == finder->process->program)
		mapping->object = replaced;
}

/* After a fork, each process goes on to generate code of its own in the same memory. */
static const struct mapping *settle_generated(const struct site_finder *finder,
                                              const struct mapping *found, uint64_t pc)
{
	struct mapping mapping = *found;
	if (mapping.replaced)
		recognise_copied_code(finder, &mapping, pc);
	if (mapping.object->kind == OBJECT_GENERATED)
		mapping.object = jit_object(finder->converter, finder->process);
	if (!found->replaced && mapping.object == found->object)
		return found;
	space_map(&finder->process->space, mapping);
	return space_find(&finder->process->space, pc);
}

struct site site_in_process(void *context, uint64_t pc, enum pc_kind kind)
{
	struct site_finder *finder = context;
	const struct mapping *mapping = finder->latest;
	uint64_t within = pc - (kind == PC_RETURN);
	if (!mapping || within < mapping->start || within >= mapping->end)
		mapping = finder->latest = space_find(&finder->process->space, within);
	if (!mapping) {
		finder->converter->met_unmapped = true;
		if (kind != PC_EXACT && !finder->trusted)
			return (struct site){unwind_rule_of_kind(RULE_NOT_A_FRAME), NO_ID};
		return site_in_object(finder, finder->converter->nowhere, 0, PC_EXACT);
	}
	if (mapping->object->kind == OBJECT_GENERATED)
		mapping = finder->latest = settle_generated(finder, mapping, within);
	uint64_t address = mapping->object->kind == OBJECT_BINARY ? pc - mapping->bias : pc;
	return site_in_object(finder, mapping->object, address, kind);
}

struct site site_in_kernel(struct converter *converter, uint64_t pc, enum pc_kind kind)
{
	struct site_finder finder = {.converter = converter, .trusted = true};
	const struct mapping *moved = space_find(&converter->kernel_space, pc);
	return moved ? site_in_object(&finder, moved->object, pc - moved->bias, kind)
	             : site_in_object(&finder, converter->kernel, pc, kind);
}

/* The one location of a function that has only a name. */
static uint32_t add_stand_in(struct profile *profile, uint32_t binary, const char *name)
{
	struct profile_function row =
	        profile_imported_function(binary, profile_string(profile, name));
	row.evidence = EVIDENCE_RUNTIME;
	struct profile_frame frame = {profile_function(profile, row), NO_ID, 0, NO_ID};
	return profile_location(
	        profile, (struct profile_location){binary, profile_frame(profile, frame), UNKNOWN});
}

uint32_t location_of_system_call(struct converter *converter)
{
	struct profile *profile = converter->profile;
	if (converter->system_call == NO_ID)
		converter->system_call =
		        add_stand_in(profile, object_profile_binary(converter->kernel, profile),
		                     "[system call]");
	return converter->system_call;
}

uint32_t location_of_counting(struct converter *converter)
{
	struct profile *profile = converter->profile;
	if (converter->counting == NO_ID)
		converter->counting =
		        add_stand_in(profile, profile_binary_named(profile, "[truprof]", NULL),
		                     "[counting calls]");
	return converter->counting;
}
