#include "process/kallsyms.h"

#include "base/map.h"
#include "base/sorted.h"

enum { KERNEL_PAGE = 4096, ALIAS_LIMIT = 8 };

struct kernel_symbol {
	uint64_t address;
	const char *name;
	uint32_t module; /* NO_ID in the kernel proper */
	bool is_code;
};

struct kallsyms {
	char *text;
	VEC(struct kernel_symbol) all;
	struct interner modules;
	u64_vec bases; /* by module id + 1, which makes the kernel proper the first */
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
	struct kernel_symbol symbol = {address, rest + 3, NO_ID, strchr("tTwW", rest[1]) != NULL};
	char *module = strstr(rest, "\t[");
	if (module) {
		*module = 0;
		symbol.module =
		        intern_bytes(&symbols->modules, module + 2, strcspn(module + 2, "]"));
	}
	uint32_t owner = symbol.module + 1;
	vec_grow(&symbols->bases, (size_t)owner + 1, 0xff);
	if (symbol.is_code)
		symbols->bases.at[owner] = MIN(symbols->bases.at[owner], address);
	vec_push(&symbols->all, symbol);
}

struct error *kallsyms_load(const char *path, struct kallsyms **ret)
{
	AUTO(kallsyms_destroy) struct kallsyms *symbols = NEW(struct kallsyms);
	symbols->text = file_text(path);
	if (!symbols->text)
		return error_errno("cannot read %s", path);
	for (char *rest = symbols->text; rest;)
		add_line(symbols, strsep(&rest, "\n"));
	if (!symbols->all.count)
		return error_new("%s hides its addresses from this user (see kernel.kptr_restrict)",
		                 path);
	vec_sort_by(&symbols->all, address);
	*ret = TAKE(symbols);
	return NULL;
}

void kallsyms_destroy(struct kallsyms *symbols)
{
	free(symbols->text);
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
	bool bounded = after < symbols->all.count && all[after].module == last->module;
	struct function *function = arena_alloc(&symbols->arena, sizeof(*function));
	function->entry = last->address - symbols->bases.at[(uint32_t)(last->module + 1)];
	function->size = bounded ? all[after].address - last->address
	                         : KERNEL_PAGE - last->address % KERNEL_PAGE;
	function->module = interned(&symbols->modules, last->module);
	function->evidence = EVIDENCE_RUNTIME;
	function->aliases = arena_alloc(&symbols->arena, ALIAS_LIMIT * sizeof(char *));

	size_t first = after - 1;
	while (first > 0 && all[first - 1].address == last->address)
		first--;
	for (size_t i = first; i < after && function->alias_count < ALIAS_LIMIT; i++) {
		if (!all[i].is_code || is_marker(all[i].name))
			continue;
		if (function->symbol)
			function->aliases[function->alias_count++] = all[i].name;
		else
			function->symbol = all[i].name;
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
