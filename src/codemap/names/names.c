#include "codemap/names/names.h"

#include <inttypes.h>
#include <libiberty/demangle.h>

struct names {
	const struct codemap_sources *sources;
	struct arena arena;
};

struct names *names_create(const struct codemap_sources *sources, struct codemap *map)
{
	(void)map;
	struct names *names = NEW(struct names);
	names->sources = sources;
	return names;
}

void names_destroy(struct names *names)
{
	arena_deinit(&names->arena);
	free(names);
}

const char *names_demangle(struct arena *arena, const char *symbol)
{
	AUTO(free) char *decoded = cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
	return decoded ? arena_string(arena, decoded) : symbol;
}

struct function_names names_of_function(struct names *names, const struct function *function)
{
	const char *known = function->symbol ? function->symbol : function->given_name;
	if (known)
		return (struct function_names){names_demangle(&names->arena, known),
		                               function->module};
	const char *binary = path_name(names->sources->binary->path);
	return (struct function_names){
	        arena_printf(&names->arena, "%s+0x%" PRIx64, binary, function->entry),
	        function->module};
}

const char *names_of_frame(struct names *names, const struct source_frame *frame,
                           struct elf_addr address)
{
	(void)address;
	if (frame->linkage_name)
		return names_demangle(&names->arena, frame->linkage_name);
	return frame->name ? frame->name : "[inlined]";
}
