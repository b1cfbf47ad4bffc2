/* A local procedure is Module.name where -g or a label tells the name, else Module.kind@address. */
#include <ctype.h>
#include <inttypes.h>

#include "base/sorted.h"
#include "codemap/names/haskell.h"
#include "codemap/runtimes/ghc_layout.h"
#include "codemap/runtimes/ghc_symbol.h"
#include "codemap/survey.h"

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

static const char *kind_of(uint32_t type)
{
	if (type >= GHC_FUN && type <= GHC_THUNK_STATIC)
		return type < GHC_THUNK ? "fun" : "thunk";
	return type >= GHC_CONSTR && type < GHC_FUN ? "con" : "code";
}

void haskell_name_local(struct ghc_modules *modules, const struct codemap *map,
                        const struct function *function, struct decoded *out)
{
	struct elf_addr entry = {function->entry};
	struct ghc_table table;
	if (!ghc_table_before(map->sources.binary, entry, &table))
		table = (struct ghc_table){.start = entry.value};
	struct ghc_symbol label = exposed_label(map, table.start, entry.value);
	struct ghc_home home = label.module.size ? (struct ghc_home){label.module}
	                                         : ghc_module_of(modules, map, entry);
	if (!home.module.size)
		return;
	haskell_add_module(&out->module, home.module);
	if (home.inferred)
		buffer_add_string(&out->module, INFERRED_MARK);
	buffer_printf(&out->name, "%s.", buffer_string(&out->module));

	/* One source name covers all the closures within it; sat is GHC's word for any of them. */
	const char *name = source_name(map, entry.value);
	if (label.name.size && !starts_with((const char *)label.name.at, "sat_"))
		haskell_add_name(&out->name, label.name, label.slow);
	else if (name && table.type == GHC_FUN_STATIC)
		buffer_add_string(&out->name, name);
	else
		buffer_printf(&out->name, "%s%s%s@0x%" PRIx64, name ? name : "", name ? "." : "",
		              kind_of(table.type), entry.value);
}
