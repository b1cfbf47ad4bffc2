#include "codemap/names/names.h"

#include <dwarf.h>
#include <inttypes.h>
#include <strings.h>

#include "codemap/names/haskell.h"
#include "codemap/runtimes/ghc_collector.h"
#include "codemap/runtimes/ghc_symbol.h"

struct names {
	const struct codemap_sources *sources;
	struct codemap *map;
	struct census census;
	struct haskell_names haskell;
	struct map known; /* from the address of a function, or of a frame's text, to `results` */
	VEC(struct function_names) results;
	struct arena arena;
};

/* The source that some code was compiled from. */
struct origin {
	const char *file; /* or NULL */
	bool inferred;
	enum language language;
};

struct names *names_create(const struct codemap_sources *sources, struct codemap *map)
{
	struct names *names = NEW(struct names);
	names->sources = names->census.sources = sources;
	names->map = map;
	return names;
}

void names_destroy(struct names *names)
{
	census_deinit(&names->census);
	haskell_names_deinit(&names->haskell);
	map_deinit(&names->known);
	vec_deinit(&names->results);
	arena_deinit(&names->arena);
	free(names);
}

static enum language language_of_file(const char *file)
{
	static const struct {
		const char *extension;
		enum language language;
	} rows[] = {
	        {".adb", LANGUAGE_ADA},     {".ads", LANGUAGE_ADA},     {".f", LANGUAGE_FORTRAN},
	        {".for", LANGUAGE_FORTRAN}, {".f90", LANGUAGE_FORTRAN}, {".f95", LANGUAGE_FORTRAN},
	        {".f03", LANGUAGE_FORTRAN}, {".f08", LANGUAGE_FORTRAN}, {".c", LANGUAGE_OTHER},
	        {".cc", LANGUAGE_OTHER},    {".cpp", LANGUAGE_OTHER},
	};
	const char *extension = strrchr(file, '.');
	for (size_t i = 0; extension && i < COUNT_OF(rows); i++)
		if (strcasecmp(extension, rows[i].extension) == 0)
			return rows[i].language;
	return LANGUAGE_UNKNOWN;
}

static enum language language_of_unit(const struct source_unit *unit)
{
	switch (unit->language) {
	case DW_LANG_Ada83:
	case DW_LANG_Ada95:
		return LANGUAGE_ADA;
	case DW_LANG_Fortran77:
	case DW_LANG_Fortran90:
	case DW_LANG_Fortran95:
	case DW_LANG_Fortran03:
	case DW_LANG_Fortran08:
		return LANGUAGE_FORTRAN;
	default:
		return language_of_file(unit->name);
	}
}

static struct origin origin_of_unit(const struct names *names, struct elf_addr address)
{
	struct debuginfo *info = names->sources->debuginfo;
	struct source_unit unit;
	if (!info || !debuginfo_unit(info, address, &unit) || !unit.name)
		return (struct origin){0};
	if (!equal(unit.name, "<artificial>"))
		return (struct origin){unit.name, .language = language_of_unit(&unit)};
	/* Link-time optimisation made this unit out of many. */
	const struct source_frame *frames;
	size_t count = debuginfo_frames(info, address, &frames);
	const char *file = count ? frames[count - 1].declared_file : NULL;
	return (struct origin){file, .language = file ? language_of_file(file) : LANGUAGE_UNKNOWN};
}

static struct origin origin_of(const struct names *names, const struct function *function)
{
	struct origin origin = origin_of_unit(names, (struct elf_addr){function->entry});
	const char *file = function->file;
	if (origin.file || !file || equal(file, "<artificial>") || equal(file, "ld-temp.o"))
		return origin;
	if (!binary_section(names->sources->binary, ".note.gnu.gold-version"))
		return (struct origin){file, .language = language_of_file(file)};
	/* gold leaves hidden symbols, and those of objects that name no file, under the last file
	 * that was named: most often the C runtime's, or the stub in which GHC puts main. */
	if (equal(file, "crtstuff.c") || starts_with(file, "ghc_"))
		return origin;
	return (struct origin){file, .inferred = true};
}

/* A package's path may have dots before its last slash, and %2e for any after it. */
static void name_go(const char *name, struct decoded *out)
{
	for (const char *at = name; *at; at++) {
		bool escaped = starts_with(at, "%2e");
		buffer_add(&out->name, escaped ? "." : at, 1);
		at += escaped ? 2 : 0;
	}
	const char *slash = memrchr(name, '/', strcspn(name, "[("));
	const char *dot = strchr(slash ? slash : name, '.');
	if (!dot || strcspn(name, ":") < (size_t)(dot - name) || starts_with(name, "type.."))
		return;
	buffer_add(&out->module, out->name.at, out->name.count - (strlen(dot)));
}

static void name_haskell(struct names *names, const struct function *function, struct decoded *out)
{
	enum ghc_symbol_kind kind =
	        function->symbol ? ghc_symbol_parse(function->symbol).kind : GHC_SYMBOL_INTERNAL;
	if (kind == GHC_SYMBOL_EXPORTED)
		demangle_haskell(&(struct mangled){function->symbol, LANGUAGE_HASKELL}, out);
	else if (kind == GHC_SYMBOL_INTERNAL || kind == GHC_SYMBOL_EXPOSED)
		haskell_name_local(&names->haskell, names->map, function, out);
	else
		buffer_add_string(&out->name, function->symbol);
}

/* A stub's target is elsewhere, so only its spelling can show its language. */
static void name_stub(struct names *names, const char *target, struct decoded *out)
{
	if (!demangle_haskell(&(struct mangled){target}, out))
		spelling_decode(&(struct mangled){target, .census = &names->census}, out);
	buffer_add_string(&out->name, "@plt");
	out->module.count = 0;
}

static bool depends_on_language(struct names *names, const char *symbol)
{
	AUTO(decoded_deinit) struct decoded plain = {0};
	spelling_decode(&(struct mangled){symbol, LANGUAGE_UNKNOWN, &names->census}, &plain);
	for (enum language language = LANGUAGE_UNKNOWN + 1; language < LANGUAGE_COUNT; language++) {
		AUTO(decoded_deinit) struct decoded other = {0};
		spelling_decode(&(struct mangled){symbol, language, &names->census}, &other);
		if (!equal(buffer_string(&plain.name), buffer_string(&other.name)) &&
		    !(language == LANGUAGE_ADA && census_take(&names->census)->rules_out_ada))
			return true;
	}
	return false;
}

static void name_native(struct names *names, const struct function *function, struct decoded *out)
{
	const char *known = function->symbol ? function->symbol : function->given_name;
	/* The first question to a library's debug information can cost more than all the rest. */
	bool asks = !names->sources->without_lines || (known && depends_on_language(names, known));
	struct origin origin = asks ? origin_of(names, function) : (struct origin){0};
	if (known)
		spelling_decode(&(struct mangled){known, origin.language, &names->census}, out);
	const char *module = function->module ? function->module : origin.file;
	if (!out->module.count && module)
		buffer_printf(&out->module, "%s%s", module, origin.inferred ? INFERRED_MARK : "");
}

static const char *keep(struct arena *arena, const struct buffer *text)
{
	return text->count ? arena_copy(arena, text->at, text->count) : NULL;
}

static struct function_names remember(struct names *names, const void *key,
                                      const struct decoded *decoded)
{
	*map_slot(&names->known, (uintptr_t)key) = names->results.count;
	vec_push(&names->results,
	         {keep(&names->arena, &decoded->name), keep(&names->arena, &decoded->module)});
	return *vec_last(&names->results);
}

struct function_names names_of_function(struct names *names, const struct function *function)
{
	uint32_t id = map_get(&names->known, (uintptr_t)function);
	if (id != NO_ID)
		return names->results.at[id];
	AUTO(decoded_deinit) struct decoded decoded = {0};
	if (function->runtime == RUNTIME_GHC)
		name_haskell(names, function, &decoded);
	else if (function->runtime == RUNTIME_GO && function->given_name)
		name_go(function->given_name, &decoded);
	else if (function->evidence == EVIDENCE_PLT && function->given_name)
		name_stub(names, function->given_name, &decoded);
	else
		name_native(names, function, &decoded);
	if (!decoded.name.count)
		buffer_printf(&decoded.name, "%s+0x%" PRIx64,
		              path_name(names->sources->binary->path), function->entry);
	if (!function->symbol && ghc_is_collector(names->map, function))
		buffer_add_string(&decoded.name, " [garbage collection]");
	return remember(names, function, &decoded);
}

const char *names_of_frame(struct names *names, const struct source_frame *frame,
                           struct elf_addr address)
{
	const char *text = frame->linkage_name ? frame->linkage_name : frame->name;
	uint32_t id = text ? map_get(&names->known, (uintptr_t)text) : NO_ID;
	if (id != NO_ID)
		return names->results.at[id].name;
	/* GHC records no inlining, and its own names for procedures are often mere numbers. */
	const struct function *function = codemap_find(names->map, address);
	if (function && function->runtime == RUNTIME_GHC)
		return names_of_function(names, function).name;
	if (!text || !*text)
		return "[inlined]";

	AUTO(decoded_deinit) struct decoded decoded = {0};
	const char *file = frame->declared_file ? frame->declared_file : frame->file;
	enum language language = file ? language_of_file(file) : LANGUAGE_UNKNOWN;
	if (function && function->runtime == RUNTIME_GO)
		name_go(text, &decoded);
	else
		spelling_decode(&(struct mangled){text, language, &names->census}, &decoded);
	return remember(names, text, &decoded).name;
}

const char *names_demangle(struct arena *arena, const char *symbol)
{
	AUTO(decoded_deinit) struct decoded decoded = {0};
	spelling_decode(&(struct mangled){symbol}, &decoded);
	return equal(buffer_string(&decoded.name), symbol) ? symbol : keep(arena, &decoded.name);
}
