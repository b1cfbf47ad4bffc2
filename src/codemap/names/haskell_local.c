/* A local procedure is Module.name where -g or a label tells the name, else Module.kind@address. */
#include <ctype.h>
#include <inttypes.h>

#include "base/sorted.h"
#include "codemap/names/haskell.h"
#include "codemap/runtimes/ghc_layout.h"
#include "codemap/runtimes/ghc_symbol.h"
#include "codemap/survey.h"

/* What GHC calls any closure that has no name. */
#define ANONYMOUS "sat"

/* The number that GHC writes in base 62 after one letter, as in c1J8; 0 if there is none. */
static uint64_t unique_of(const char *label)
{
	static const char digits[] =
	        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
	size_t length = *label ? strspn(label + 1, digits) : 0;
	uint64_t number = 0;
	for (size_t i = 1; i <= length && length <= 5; i++)
		number = number * 62 + (strchr(digits, label[i]) - digits);
	return number;
}

/*
 * Where a procedure has no source name, DWARF has its first block's label, such as c1J8. That is
 * numbered after the procedure itself, from the same counter, which a word such as calc is not.
 */
static bool is_block_label(const struct subprogram *subprogram)
{
	enum { NEAR = 2000, SPREAD = 16 };
	const char *name = subprogram->name;
	if (*name != 'c' || strpbrk(name, "._'") || !subprogram->linkage_name)
		return false;
	uint64_t block = unique_of(name), procedure = unique_of(subprogram->linkage_name);
	bool is_word = !name[strspn(name, "abcdefghijklmnopqrstuvwxyz")];
	return block > procedure && block < procedure * (is_word ? 1 : SPREAD) + NEAR;
}

static const char *source_name(const struct codemap *map, uint64_t entry)
{
	struct subprogram found;
	bool named = map->sources.debuginfo &&
	             debuginfo_subprogram(map->sources.debuginfo, (struct elf_addr){entry},
	                                  (struct elf_addr){entry + 1}, &found) &&
	             found.entry == entry && found.name && !is_block_label(&found);
	return named ? found.name : NULL;
}

/* The label of -fexpose-internal-symbols lies before the table, or at the entry if there is none.
 */
static struct ghc_symbol exposed_label(const struct codemap *map, uint64_t start, uint64_t entry)
{
	for (size_t i = vec_count_up_to(&map->symbols, address, entry);
	     i > 0 && map->symbols.at[i - 1].address + GHC_ALIGNMENT > start; i--) {
		struct ghc_symbol parsed = ghc_symbol_parse(map->symbols.at[i - 1].name);
		if (parsed.kind == GHC_SYMBOL_EXPOSED)
			return parsed;
	}
	return (struct ghc_symbol){0};
}

/* A loop that was floated out of a function has that function's source name, and lies before it. */
static bool is_exported_soon(const struct codemap *map, uint64_t entry, const char *name)
{
	enum { SOON = 8 };
	AUTO(vec_deinit) struct buffer plain = {0};
	size_t first = vec_count_up_to(&map->symbols, address, entry);
	for (size_t i = first; i < MIN(first + SOON, map->symbols.count); i++) {
		plain.count = 0;
		haskell_add_decoded(&plain, ghc_symbol_parse(map->symbols.at[i].name).name);
		const char *exported = buffer_string(&plain);
		if (equal(exported + (starts_with(exported, "$w") ? 2 : 0), name))
			return true;
	}
	return false;
}

static const char *kind_of(uint32_t type)
{
	if (type >= GHC_FUN && type <= GHC_THUNK_STATIC)
		return type < GHC_THUNK ? "fun" : "thunk";
	return type >= GHC_CONSTR && type < GHC_FUN ? "con" : "code";
}

/* One source name covers all the closures within it, so the address tells them apart. */
static void add_closure(struct buffer *name, const char *within, uint32_t type, uint64_t entry)
{
	buffer_printf(name, "%s%s%s@0x%" PRIx64, within, *within ? "." : "", kind_of(type), entry);
}

static const struct ghc_provenance *provenance_of(struct haskell_names *names,
                                                  const struct binary *binary, uint64_t entry)
{
	if (!names->provenance_read)
		ghc_provenance_read(binary, &names->provenance);
	names->provenance_read = true;
	const struct ghc_provenance *found = vec_floor(&names->provenance, entry, entry);
	return found && found->entry == entry ? found : NULL;
}

/* A local procedure's table has a unique after its name, as in go_r1jU_info. */
static char *name_of_table(const char *table)
{
	char *name = mem_string(table);
	name[strlen(name) - strlen("_info")] = 0;
	char *unique = strrchr(name, '_');
	if (unique && unique > name && (unique[1] == 'r' || unique[1] == 's') &&
	    strlen(unique) > 3 && strpbrk(unique, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"))
		*unique = 0;
	return name;
}

static void name_by_provenance(const struct ghc_provenance *provenance, uint32_t type,
                               struct decoded *out)
{
	AUTO(free) char *name = name_of_table(provenance->table);
	buffer_add_string(&out->module, provenance->module);
	buffer_printf(&out->name, "%s.", provenance->module);
	if (equal(name, ANONYMOUS) || starts_with(name, ANONYMOUS "_"))
		add_closure(&out->name, provenance->binding, type, provenance->entry);
	else
		haskell_add_name(&out->name, name, false);
}

void haskell_name_local(struct haskell_names *names, const struct codemap *map,
                        const struct function *function, struct decoded *out)
{
	struct elf_addr entry = {function->entry};
	struct ghc_table table;
	if (!ghc_table_before(map->sources.binary, entry, &table))
		table = (struct ghc_table){.start = entry.value};
	const struct ghc_provenance *provenance =
	        provenance_of(names, map->sources.binary, entry.value);
	if (provenance) {
		name_by_provenance(provenance, table.type, out);
		return;
	}
	struct ghc_symbol label = exposed_label(map, table.start, entry.value);
	struct ghc_home home = label.module.size ? (struct ghc_home){label.module}
	                                         : ghc_module_of(&names->modules, map, entry);
	if (!home.module.size)
		return;
	haskell_add_module(&out->module, home.module);
	if (home.inferred)
		buffer_add_string(&out->module, INFERRED_MARK);
	buffer_printf(&out->name, "%s.", buffer_string(&out->module));

	const char *name = source_name(map, entry.value);
	if (label.name.size && !starts_with((const char *)label.name.at, ANONYMOUS "_"))
		haskell_add_encoded_name(&out->name, label.name, label.slow);
	else if (name && table.type == GHC_FUN_STATIC && !is_exported_soon(map, entry.value, name))
		buffer_add_string(&out->name, name);
	else
		add_closure(&out->name, name ? name : "", table.type, entry.value);
}

void haskell_names_deinit(struct haskell_names *names)
{
	ghc_modules_deinit(&names->modules);
	vec_deinit(&names->provenance);
}
