#include "formats/callgrind/names.h"

#include <limits.h>

#include "formats/imported.h"
#include "process/describe.h"

/* Callgrind also starts functions after longjmp and at jumps between sections. */
enum { PERCENT_THAT_MUST_FIT = 80 };

void callgrind_names_deinit(struct callgrind_names *names)
{
	vec_each (object, &names->objects)
		map_deinit(&object->unnamed);
	vec_deinit(&names->objects);
	map_deinit(&names->object_ids);
	map_deinit(&names->demangled);
}

/* The link-time address that stands for a function's name, or UNKNOWN. */
static uint64_t address_in_name(const struct callgrind_names *names,
                                struct callgrind_function function)
{
	char *name = (char *)profile_text(names->profile, function.name);
	uint64_t address;
	return name && function.object != NO_ID && scan_prefix(&name, "0x") &&
	                       scan_number(&name, 16, &address) && !*name
	               ? address
	               : UNKNOWN;
}

static struct callgrind_object *object_at(struct callgrind_names *names, uint32_t path)
{
	uint32_t *id = map_slot(&names->object_ids, path);
	if (*id == NO_ID) {
		*id = names->objects.count;
		vec_push(&names->objects, {.path = path, .binary = NO_ID});
	}
	return &names->objects.at[*id];
}

void callgrind_names_survey(struct callgrind_names *names, struct callgrind_function function)
{
	uint64_t address = address_in_name(names, function);
	if (address != UNKNOWN)
		map_slot(&object_at(names, function.object)->unnamed, address);
}

static bool fits(const struct callgrind_object *object, struct resolver *resolver)
{
	size_t entries = 0;
	vec_each (unnamed, &object->unnamed.entries) {
		const struct function *function =
		        codemap_find(resolver->map, (struct elf_addr){unnamed->key});
		entries += function && function->entry == unnamed->key;
	}
	return entries * 100 >= object->unnamed.entries.count * PERCENT_THAT_MUST_FIT;
}

void callgrind_names_find_binaries(struct callgrind_names *names, uint64_t ran_by_ns)
{
	vec_each (object, &names->objects) {
		struct binary_claim claim = {
		        .path = profile_text(names->profile, object->path),
		        .ran_by_ns = ran_by_ns,
		        .will_be_compared = true,
		};
		struct object *found = binaries_find(names->binaries, &claim);
		struct resolver *resolver =
		        found->binary ? binaries_resolver(names->binaries, found) : NULL;
		if (resolver && !fits(object, resolver)) {
			profile_note(names->profile,
			             "no names for %s: its functions do not start where those that "
			             "ran did",
			             found->path);
			continue;
		}
		object->resolver = resolver;
		object->binary = object_profile_binary(found, names->profile);
	}
}

uint32_t callgrind_names_binary(struct callgrind_names *names, uint32_t path)
{
	struct callgrind_object *object = object_at(names, path);
	if (object->binary == NO_ID && path != NO_ID)
		object->binary = profile_binary_named(names->profile,
		                                      profile_text(names->profile, path), NULL);
	return object->binary;
}

static uint32_t function_in_map(struct profile *profile, const struct callgrind_object *object,
                                uint64_t address)
{
	AUTO(vec_deinit) described_vec frames = {0};
	if (object->resolver)
		describe_address(object->resolver, (struct elf_addr){address}, &frames);
	return frames.count ? describe_add_function(profile, object->binary, frames.at) : NO_ID;
}

static uint32_t unnamed_function(struct callgrind_names *names, uint32_t path, uint64_t entry,
                                 uint64_t address)
{
	struct profile *profile = names->profile;
	const struct callgrind_object *object = object_at(names, path);
	/* Callgrind does not see a tail call leave a function that has no symbol. */
	uint32_t id = function_in_map(profile, object, address == UNKNOWN ? entry : address);
	if (id != NO_ID)
		return id;
	uint32_t name = intern_printf(&profile->strings, "%.*s+%#jx", NAME_MAX,
	                              path_name(profile_text(profile, path)), (uintmax_t)entry);
	struct profile_function row = profile_imported_function(object->binary, name);
	row.address = entry;
	return profile_function(profile, row);
}

uint32_t callgrind_names_function(struct callgrind_names *names, struct callgrind_function function,
                                  uint64_t address)
{
	const char *name = profile_text(names->profile, function.name);
	if (!name || equal(name, "???"))
		return NO_ID;
	uint32_t binary = callgrind_names_binary(names, function.object);
	uint64_t entry = address_in_name(names, function);
	if (entry != UNKNOWN)
		return unnamed_function(names, function.object, entry, address);
	uint32_t *demangled = map_slot(&names->demangled, function.name);
	if (*demangled == NO_ID)
		*demangled = imported_function(names->profile, binary, name).name;
	struct profile_function row = profile_imported_function(binary, *demangled);
	row.symbol = *demangled == function.name ? NO_ID : function.name;
	row.file = function.file;
	return profile_function(names->profile, row);
}

bool callgrind_names_is_entry(struct callgrind_names *names, struct callgrind_function callee,
                              uint32_t id)
{
	return names->profile->functions.at[id].address == address_in_name(names, callee);
}
