#include "process/kallsyms.h"

#include <stdio.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/map.h"
#include "base/sorted.h"
#include "process/kernel_lookup.h"

enum { KERNEL_PAGE = 4096, ALIAS_LIMIT = 8 };

struct kernel_symbol {
	uint64_t address;
	uint32_t name;       /* an offset in `names` */
	uint32_t owner : 31; /* its module's id + 1, or 0 in the kernel proper */
	bool is_code : 1;
};

struct kallsyms {
	struct kernel_lookup *lookup; /* or NULL */
	FILE *unread;                 /* the rest of the list, or NULL */
	struct buffer names;
	VEC(struct kernel_symbol) all;
	struct interner modules;
	u64_vec bases;           /* by owner */
	struct map function_ids; /* by runtime address */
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

struct listed {
	uint64_t address;
	const char *name, *module;
	bool is_code;
};

/* A line is "ADDRESS TYPE NAME", then perhaps a tab and "[MODULE]". A hidden address is 0. */
static bool parse_line(char *line, struct listed *ret)
{
	char *rest;
	*ret = (struct listed){strtoull(line, &rest, 16)};
	if (rest[0] != ' ' || !rest[1] || rest[2] != ' ')
		return false;
	ret->is_code = strchr("tTwW", rest[1]);
	rest += 3;
	ret->name = strsep(&rest, "\t\n");
	if (rest && *rest++ == '[')
		ret->module = strsep(&rest, "]");
	return true;
}

uint64_t kallsyms_address_of(const char *path, const char *symbol)
{
	FILE *file = path ? fopen(path, "re") : NULL;
	if (!file)
		return 0;
	AUTO(free) char *line = NULL;
	struct listed listed;
	bool found = false;
	for (size_t size = 0; !found && getline(&line, &size, file) > 0;)
		found = parse_line(line, &listed) && equal(listed.name, symbol);
	fclose(file);
	return found ? listed.address : 0;
}

static void add_line(struct kallsyms *symbols, char *line)
{
	struct listed listed;
	if (!parse_line(line, &listed) || !listed.address)
		return;
	struct kernel_symbol symbol = {
	        listed.address, symbols->names.count,
	        listed.module ? 1 + intern(&symbols->modules, listed.module) : 0, listed.is_code};
	buffer_add(&symbols->names, listed.name, strlen(listed.name) + 1);
	uint32_t owner = symbol.owner;
	vec_grow(&symbols->bases, (size_t)owner + 1, 0xff);
	if (symbol.is_code)
		symbols->bases.at[owner] = MIN(symbols->bases.at[owner], symbol.address);
	vec_push(&symbols->all, symbol);
}

/* The list starts with the kernel proper, in order of address. */
static bool has_kernel_base(const struct kallsyms *symbols)
{
	return symbols->bases.count && symbols->bases.at[0] != UINT64_MAX;
}

static bool read_list(struct kallsyms *symbols, bool whole)
{
	AUTO(free) char *line = NULL;
	for (size_t size = 0; getline(&line, &size, symbols->unread) > 0;) {
		add_line(symbols, line);
		if (!whole && has_kernel_base(symbols))
			return true;
	}
	bool failed = ferror(symbols->unread);
	fclose(TAKE(symbols->unread));
	vec_sort_by(&symbols->all, address);
	return !failed;
}

struct error *kallsyms_load(const char *path, struct kallsyms **ret)
{
	AUTO(kallsyms_destroy) struct kallsyms *symbols = NEW(struct kallsyms);
	symbols->unread = fopen(path, "re");
	if (symbols->unread && equal(path, KALLSYMS_LIVE))
		symbols->lookup = kernel_lookup_create();
	if (!symbols->unread || !read_list(symbols, !symbols->lookup))
		return error_errno("cannot read %s", path);
	if (!symbols->all.count)
		return error_new("%s hides its addresses from this user (see kernel.kptr_restrict)",
		                 path);
	*ret = TAKE(symbols);
	return NULL;
}

void kallsyms_destroy(struct kallsyms *symbols)
{
	if (symbols->lookup)
		kernel_lookup_destroy(symbols->lookup);
	if (symbols->unread)
		fclose(symbols->unread);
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
static struct function *listed_function(struct kallsyms *symbols, size_t after)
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

/* UINT64_MAX for code that the kernel made itself, which it lists as if it were a module's. */
static uint64_t module_base(const char *module)
{
	AUTO(free) char *path = mem_printf("/sys/module/%s/sections/.text", module);
	AUTO(free) char *text = file_text(path);
	uint64_t base = text ? strtoull(text, NULL, 16) : 0;
	return base ? base : UINT64_MAX;
}

/* The kernel's answer for such code does not say that it is outside the kernel proper. */
static bool is_made_for_bpf(const char *name)
{
	return starts_with(name, "bpf_prog_") || starts_with(name, "bpf_trampoline_") ||
	       starts_with(name, "bpf_dispatcher_") || starts_with(name, "bpf__");
}

/* NULL where the list may know better. */
static struct function *looked_up_function(struct kallsyms *symbols,
                                           const struct kernel_answer *answer)
{
	uint64_t base = answer->module ? module_base(answer->module) : symbols->bases.at[0];
	if (answer->start < base || is_marker(answer->symbol) || is_made_for_bpf(answer->symbol))
		return NULL;
	struct function *function = arena_alloc(&symbols->arena, sizeof(*function));
	function->entry = answer->start - base;
	function->size = answer->size;
	function->symbol = arena_string(&symbols->arena, answer->symbol);
	function->module = interned(&symbols->modules, intern(&symbols->modules, answer->module));
	function->evidence = EVIDENCE_RUNTIME;
	return function;
}

static struct function **slot_for(struct kallsyms *symbols, uint64_t start)
{
	uint32_t *id = map_slot(&symbols->function_ids, start);
	if (*id == NO_ID) {
		*id = symbols->functions.count;
		vec_push(&symbols->functions, NULL);
	}
	return &symbols->functions.at[*id];
}

static const struct function *ask_kernel(struct kallsyms *symbols, uint64_t address,
                                         uint64_t *start)
{
	struct kernel_answer answer;
	if (!symbols->lookup || !kernel_lookup_find(symbols->lookup, address, &answer))
		return NULL;
	struct function **slot = slot_for(symbols, *start = answer.start);
	if (!*slot)
		*slot = looked_up_function(symbols, &answer);
	return *slot;
}

static const struct function *search_list(struct kallsyms *symbols, uint64_t address,
                                          uint64_t *start)
{
	if (symbols->unread && !read_list(symbols, true))
		symbols->all.count = 0;
	size_t after = vec_count_up_to(&symbols->all, address, address);
	if (!after)
		return NULL;
	struct function **slot = slot_for(symbols, *start = symbols->all.at[after - 1].address);
	if (!*slot)
		*slot = listed_function(symbols, after);
	return *slot;
}

const struct function *kallsyms_find(struct kallsyms *symbols, uint64_t address, uint64_t *offset)
{
	uint64_t start;
	const struct function *function = ask_kernel(symbols, address, &start);
	if (!function)
		function = search_list(symbols, address, &start);
	if (!function || !function->symbol || address - start >= function->size)
		return NULL;
	*offset = function->entry + (address - start);
	return function;
}
