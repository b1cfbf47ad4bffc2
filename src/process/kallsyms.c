#include "process/kallsyms.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/map.h"
#include "base/sorted.h"

enum { KERNEL_PAGE = 4096, ALIAS_LIMIT = 8 };

struct kernel_symbol {
	uint64_t address;
	uint32_t name;       /* an offset in `names` */
	uint32_t owner : 31; /* its module's id + 1, or 0 in the kernel proper */
	bool is_code : 1;
};

struct kallsyms {
	struct buffer names;
	VEC(struct kernel_symbol) all;
	struct interner modules;
	u64_vec bases; /* by owner */
	struct map function_ids;
	VEC(struct function *) functions;
	struct arena arena;
};

/* These mark an end or padding, so they bound the function before them and own nothing. */
static bool is_marker(const char *name)
{
	return starts_with(name, "__pfx_") || equal(name, "_etext") || equal(name, "_einittext") ||
	       (name[0] == '_' &&
	        (ends_with(name, "_text_end") || ends_with(name, "_text_start"))) ||
	       equal(name, "_text") || equal(name, "_stext");
}

/* A line is "ADDRESS TYPE NAME", then perhaps a tab and "[MODULE]". */
static void add_line(struct kallsyms *symbols, char *line)
{
	char *rest;
	uint64_t address = strtoull(line, &rest, 16);
	if (!address || rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return;
	struct kernel_symbol symbol = {address, symbols->names.count, 0,
	                               strchr("tTwW", rest[1]) != NULL};
	char *name = rest + 3, *end = strchrnul(name, '\n'), *module = strstr(name, "\t[");
	*end = 0;
	if (module) {
		*(end = module) = 0;
		symbol.owner =
		        1 + intern_bytes(&symbols->modules, module + 2, strcspn(module + 2, "]"));
	}
	buffer_add(&symbols->names, name, end - name + 1);
	uint32_t owner = symbol.owner;
	vec_grow(&symbols->bases, (size_t)owner + 1, 0xff);
	if (symbol.is_code)
		symbols->bases.at[owner] = MIN(symbols->bases.at[owner], address);
	vec_push(&symbols->all, symbol);
}

struct error *kallsyms_load(const char *path, struct kallsyms **ret)
{
	AUTO(kallsyms_destroy) struct kallsyms *symbols = NEW(struct kallsyms);
	FILE *file = fopen(path, "re");
	if (!file)
		return error_errno("cannot read %s", path);
	char room[KERNEL_PAGE];
	setvbuf(file, room, _IOFBF, sizeof(room));
	AUTO(free) char *line = NULL;
	for (size_t size = 0; getline(&line, &size, file) > 0;)
		add_line(symbols, line);
	struct error *error = ferror(file) ? error_errno("cannot read %s", path) : NULL;
	fclose(file);
	TRY(error);
	if (!symbols->all.count)
		return error_new("%s hides its addresses from this user (see kernel.kptr_restrict)",
		                 path);
	vec_sort_by(&symbols->all, address);
	*ret = TAKE(symbols);
	return NULL;
}

void kallsyms_destroy(struct kallsyms *symbols)
{
	vec_deinit(&symbols->names);
	vec_deinit(&symbols->all);
	interner_deinit(&symbols->modules);
	vec_deinit(&symbols->bases);
	map_deinit(&symbols->function_ids);
	vec_deinit(&symbols->functions);
	arena_deinit(&symbols->arena);
	free(symbols);
}

/* The kernel lists every function, best name first, so the next symbol ends this one. */
static struct function *make_function(struct kallsyms *symbols, size_t after)
{
	const struct kernel_symbol *all = symbols->all.at, *last = &all[after - 1];
	bool bounded = after < symbols->all.count && all[after].owner == last->owner;
	struct function *function = arena_alloc(&symbols->arena, sizeof(*function));
	function->entry = last->address - symbols->bases.at[last->owner];
	function->size = bounded ? all[after].address - last->address
	                         : KERNEL_PAGE - last->address % KERNEL_PAGE;
	function->module = interned(&symbols->modules, last->owner - 1U);
	function->evidence = EVIDENCE_RUNTIME;
	function->aliases = arena_alloc(&symbols->arena, ALIAS_LIMIT * sizeof(char *));

	size_t first = after - 1;
	while (first > 0 && all[first - 1].address == last->address)
		first--;
	for (size_t i = first; i < after && function->alias_count < ALIAS_LIMIT; i++) {
		const char *name = (const char *)symbols->names.at + all[i].name;
		if (!all[i].is_code || is_marker(name))
			continue;
		if (function->symbol)
			function->aliases[function->alias_count++] = name;
		else
			function->symbol = name;
	}
	return function;
}

const struct function *kallsyms_find(struct kallsyms *symbols, uint64_t address, uint64_t *offset)
{
	size_t after = vec_count_up_to(&symbols->all, address, address);
	if (!after)
		return NULL;
	uint32_t *id = map_slot(&symbols->function_ids, after);
	if (*id == NO_ID) {
		*id = symbols->functions.count;
		vec_push(&symbols->functions, make_function(symbols, after));
	}
	const struct function *function = symbols->functions.at[*id];
	uint64_t within = address - symbols->all.at[after - 1].address;
	if (!function->symbol || within >= function->size)
		return NULL;
	*offset = function->entry + within;
	return function;
}
