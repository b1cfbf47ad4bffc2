#include "analysis/listing/program.h"

#include <inttypes.h>

#include "base/sorted.h"
#include "binary/debug_paths.h"
#include "binary/dynamic.h"
#include "binary/symbols.h"
#include "process/describe.h"

static struct error *open_binary(const struct profile *profile, uint32_t id,
                                 const struct listing_options *options, struct binary **ret)
{
	const struct profile_binary *row = id == NO_ID ? NULL : &profile->binaries.at[id];
	const char *path = row ? profile_text(profile, row->path) : NULL;
	if (!path || *path == '[')
		return error_new("no file holds the code of %s", path ? path : "this function");
	if (row->build_id == NO_ID && row->modified_ns == UNKNOWN)
		return error_new("the profile does not say which build of %s ran", path);

	AUTO(debug_paths_deinit) struct debug_paths places = {.root = options->sysroot};
	intern(&places.tried, options->exe);
	debug_paths_add(&places, "%s", path);
	bool changed = false;
	vec_each (place, &places.tried.strings) {
		AUTO(binary_destroy) struct binary *binary = NULL;
		error_destroy(binary_open(*place, &binary));
		if (binary && describe_is_binary(profile, id, binary)) {
			*ret = TAKE(binary);
			return NULL;
		}
		changed |= binary && equal(path_name(*place), path_name(path));
	}
	return error_new(changed ? "%s has changed since the run" : "%s is gone or cannot be read",
	                 path);
}

static void add_relocation(const struct relocation *relocation, void *context)
{
	struct program *program = context;
	if (relocation->symbol || vec_covering(&program->binary->code, relocation->addend))
		vec_push(&program->relocations, *relocation);
}

struct program *program_create(const struct profile *profile, uint32_t binary,
                               const struct listing_options *options)
{
	struct program *program = NEW(struct program);
	program->problem = open_binary(profile, binary, options, &program->binary);
	if (program->problem)
		return program;
	struct debug_search search = {.root = options->sysroot, .debuginfod = options->debuginfod};
	program->resolver = resolver_create(program->binary, &search);
	program->problem = disassembler_create(program->binary->machine, options->intel_syntax,
	                                       &program->disassembler);
	relocations_each(program->binary, add_relocation, program);
	vec_sort_by(&program->relocations, place);
	return program;
}

void program_destroy(struct program *program)
{
	if (program->disassembler)
		program->disassembler->destroy(program->disassembler);
	if (program->binary) {
		resolver_destroy(program->resolver);
		binary_destroy(program->binary);
	}
	vec_deinit(&program->relocations);
	error_destroy(program->problem);
	free(program);
}

/* Unless `inside`, only an entry point has a name: a mere number may look like any address. */
static const char *name_code(struct program *program, uint64_t address, bool inside,
                             struct arena *arena)
{
	struct resolver *resolver = program->resolver;
	const struct function *function = codemap_find(resolver->map, (struct elf_addr){address});
	if (!function || (!inside && function->entry != address))
		return NULL;
	const char *name = names_of_function(resolver->names, function).name;
	if (address <= function->entry)
		return name;
	return arena_printf(arena, "%s + 0x%" PRIx64, name, address - function->entry);
}

/* With -fno-plt, and in Rust, calls go through a slot that the loader fills. */
static const char *name_slot(struct program *program, uint64_t slot, struct arena *arena)
{
	const struct relocation *relocation = vec_floor(&program->relocations, place, slot);
	if (!relocation || relocation->place != slot)
		return NULL;
	const char *name =
	        relocation->symbol
	                ? symbols_dynamic_name(symbols_dynamic(program->binary), relocation->symbol)
	                : name_code(program, relocation->addend, false, arena);
	return name ? arena_printf(arena, "*%s", names_demangle(arena, name)) : NULL;
}

const char *program_name_target(struct program *program, struct code_run code,
                                const struct instruction *instruction, struct arena *arena)
{
	if (instruction->indirect) {
		code.bytes.size = instruction->size;
		const struct instruction_set *set = instruction_set_for(program->binary->machine);
		return name_slot(program, set->jump_slot(code, 0), arena);
	}
	if (instruction->target)
		return name_code(program, instruction->target, true, arena);
	bool is_address = instruction->relative || program->binary->type == ET_EXEC;
	return is_address ? name_code(program, instruction->reference, false, arena) : NULL;
}
