#include "codemap/names/census.h"

#include <ctype.h>
#include <libiberty/demangle.h>

#include "base/buffer.h"
#include "binary/symbols.h"

static bool contains(const struct interner *set, const char *text, size_t length)
{
	index_each (id, &set->index, hash_bytes(text, length))
		if (strncmp(interned(set, id), text, length) == 0 && !interned(set, id)[length])
			return true;
	return false;
}

/* A child's name is joined to its parent's by __ in a symbol, and by - in a file's name. */
static void add_ada_unit(struct census *census, const char *text, size_t length)
{
	AUTO(vec_deinit) struct buffer unit = {0};
	for (size_t i = 0; i < length; i++) {
		bool joint = i + 1 < length && starts_with(text + i, "__");
		buffer_add(&unit, joint || text[i] == '-' ? "." : text + i, 1);
		i += joint;
	}
	const char *name = buffer_string(&unit);
	intern(&census->modules, name);
	intern_bytes(&census->ada_roots, name, strcspn(name, "."));
}

/* The binder gives each unit's body and spec a version, unitB and unitS; unit_E is its counter. */
static void note_ada_unit(struct census *census, const struct symbol *symbol)
{
	const char *name = symbol->name;
	size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-");
	const char *rest = name + length;
	if (!islower(*name))
		return;
	if (symbol->type == STT_OBJECT && equal(rest, "E") && rest[-1] == '_') {
		add_ada_unit(census, name, length - 1);
	} else if (symbol->type == STT_FILE ? equal(rest, ".adb") || equal(rest, ".ads")
	                                    : symbol->type == STT_OBJECT && symbol->size == 4 &&
	                                              (equal(rest, "B") || equal(rest, "S"))) {
		add_ada_unit(census, name, length);
		census->lists_ada_units |= symbol->type == STT_FILE || equal(name, "systemS");
	}
}

static void note_d_module(struct census *census, const char *symbol)
{
	static const char prefix[] = "ModuleInfo for ";
	AUTO(free) char *name = dlang_demangle(symbol, 0);
	if (name && starts_with(name, prefix))
		intern(&census->modules, name + strlen(prefix));
}

const struct census *census_take(struct census *census)
{
	if (census->taken)
		return census;
	census->taken = true;
	AUTO(vec_deinit) symbol_vec symbols = {0};
	symbols_read(census->sources->binary, SHT_SYMTAB, &symbols);
	if (!symbols.count && census->sources->debug_file)
		symbols_read(census->sources->debug_file, SHT_SYMTAB, &symbols);
	symbols_read(census->sources->binary, SHT_DYNSYM, &symbols);

	bool lists_files = false, names_ada_file = false;
	vec_each (symbol, &symbols) {
		const char *name = symbol->name;
		lists_files |= symbol->type == STT_FILE;
		/* After link-time optimisation, a label such as main.adb.1a2b3c4d names the file.
		 */
		if (symbol->type == STT_FILE || symbol->type == STT_NOTYPE)
			names_ada_file |= strstr(name, ".adb") || strstr(name, ".ads");
		census->has_gnat |= starts_with(name, "__gnat_");
		census->has_ocaml |= starts_with(name, "caml") && ends_with(name, "frametable");
		if (starts_with(name, "_D") && ends_with(name, "12__ModuleInfoZ"))
			note_d_module(census, name);
	}
	census->rules_out_ada = lists_files && !names_ada_file && !census->has_gnat;
	if (!census->has_gnat)
		return census;
	static const char *const predefined[] = {"ada", "gnat", "interfaces", "system"};
	for (size_t i = 0; i < COUNT_OF(predefined); i++)
		intern(&census->ada_roots, predefined[i]);
	vec_each (symbol, &symbols)
		note_ada_unit(census, symbol);
	return census;
}

void census_deinit(struct census *census)
{
	interner_deinit(&census->modules);
	interner_deinit(&census->ada_roots);
}

size_t census_module_length(const struct census *census, const char *name)
{
	enum { MAX_MODULE = 1024 };
	size_t longest = 0;
	for (size_t i = 0; name[i] && name[i] != '(' && i < MAX_MODULE; i++)
		if ((name[i] == '.' || name[i] == '\'') && contains(&census->modules, name, i))
			longest = i;
	return longest;
}

bool census_has_ada_root(const struct census *census, const char *text, size_t length)
{
	return contains(&census->ada_roots, text, length);
}
