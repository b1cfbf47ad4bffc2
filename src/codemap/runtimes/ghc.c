/*
 * Evidence: GHC's info tables. Most Haskell procedures have no symbol, but each has a table before
 * it, and runs on through its return points to the next procedure's table.
 */
#include "base/sorted.h"
#include "binary/frames.h"
#include "codemap/runtimes/ghc_layout.h"
#include "codemap/runtimes/ghc_symbol.h"
#include "codemap/survey.h"

struct procedure {
	uint64_t entry;
	uint64_t table;    /* where its table starts; the entry if it has none */
	uint64_t sized_to; /* the end according to its symbol, or 0 */
	bool exact;        /* nothing past `sized_to` can be part of it */
};
typedef VEC(struct procedure) procedure_vec;

/* Where C and assembly are: GHC writes no .eh_frame. A label without a size gives an empty range.
 */
static void find_foreign_code(const struct codemap *map, range_vec *foreign)
{
	AUTO(frame_table_destroy)
	struct frame_table *table = frame_table_create(map->sources.binary, FRAMES_EH);
	struct fde fde;
	for (size_t position = 0; table && frame_table_next(table, &position, &fde);)
		vec_push(foreign, {fde.start, fde.end});
	vec_each (symbol, &map->symbols)
		if ((symbol->size || symbol->type == STT_FUNC) &&
		    ghc_symbol_parse(symbol->name).kind == GHC_SYMBOL_FOREIGN)
			vec_push(foreign, {symbol->address, symbol->address + symbol->size});
	vec_sort_by(foreign, start);
}

static void find_tables(const struct binary *binary, struct range stretch, procedure_vec *found)
{
	struct ghc_table table;
	for (uint64_t entry = stretch.start;
	     (entry = ghc_next_table(binary, entry, stretch.end, &table)) < stretch.end; entry++) {
		if (ghc_is_return_point(&table) || table.start < stretch.start)
			continue;
		/* Functions of one shape may share a slow entry; theirs is then elsewhere. */
		uint64_t last = found->count ? vec_last(found)->entry + 1 : stretch.start;
		if (table.slow_entry >= last && table.slow_entry < table.start)
			vec_push(found, {table.slow_entry, table.slow_entry});
		vec_push(found, {entry, table.start});
	}
}

static void find_symbols(const struct codemap *map, struct range stretch, bool tables_known,
                         procedure_vec *found)
{
	size_t i = stretch.start ? vec_count_up_to(&map->symbols, address, stretch.start - 1) : 0;
	for (; i < map->symbols.count && map->symbols.at[i].address < stretch.end; i++) {
		const struct symbol *symbol = &map->symbols.at[i];
		enum ghc_symbol_kind kind = ghc_symbol_parse(symbol->name).kind;
		if (!symbol->size || (kind != GHC_SYMBOL_EXPORTED && kind != GHC_SYMBOL_RUNTIME))
			continue;
		struct ghc_table table;
		bool has_table = tables_known && strstr(symbol->name, "_info") &&
		                 ghc_table_before(map->sources.binary,
		                                  (struct elf_addr){symbol->address}, &table);
		/* LLVM makes a function of each return point, and sizes the symbol for the first.
		 */
		vec_push(found, {symbol->address, has_table ? table.start : symbol->address,
		                 symbol->address + symbol->size,
		                 !tables_known || kind == GHC_SYMBOL_RUNTIME});
	}
}

/* Leaves one procedure at each entry, and none within a symbol. */
static void reconcile(procedure_vec *found)
{
	vec_sort_by(found, entry);
	size_t kept = 0;
	vec_each (procedure, found) {
		const struct procedure *last = kept ? &found->at[kept - 1] : NULL;
		if (last && procedure->entry == last->entry) {
			if (procedure->sized_to > last->sized_to)
				found->at[kept - 1] = *procedure;
		} else if (!last || procedure->sized_to || procedure->entry >= last->sized_to) {
			found->at[kept++] = *procedure;
		}
	}
	found->count = kept;
}

static uint64_t without_padding(const struct binary *binary, uint64_t start, uint64_t end)
{
	(void)binary;
	(void)start;
	return end;
}

static void claim_procedure(struct codemap *map, const struct procedure *procedure, uint64_t limit)
{
	uint64_t end = limit;
	if (procedure->exact || (procedure->sized_to && procedure->sized_to + 16 > limit))
		end = MIN(procedure->sized_to, limit);
	else
		end = without_padding(map->sources.binary, procedure->entry, limit);

	struct function *function = survey_add_function(
	        map, procedure->entry,
	        end == procedure->sized_to ? EVIDENCE_SYMBOL : EVIDENCE_RUNTIME);
	function->runtime = RUNTIME_GHC;
	survey_name_from_symbols(map, function);
	survey_claim(map, function, procedure->entry, end);
}

static void survey_stretch(struct codemap *map, struct range stretch, bool tables_known)
{
	if (stretch.end <= stretch.start)
		return;
	AUTO(vec_deinit) procedure_vec found = {0};
	if (tables_known)
		find_tables(map->sources.binary, stretch, &found);
	find_symbols(map, stretch, tables_known, &found);
	reconcile(&found);
	vec_each (procedure, &found)
		claim_procedure(map, procedure,
		                procedure == vec_last(&found) ? stretch.end : procedure[1].table);
}

static bool has_exported_symbols(const struct codemap *map)
{
	vec_each (symbol, &map->symbols)
		if (ghc_symbol_parse(symbol->name).kind == GHC_SYMBOL_EXPORTED)
			return true;
	return false;
}

static void leave_notes(const struct codemap *map, enum ghc_layout layout)
{
	const char *name = path_name(map->sources.binary->path);
	if (layout == GHC_UNRECOGNISED)
		intern_printf(
		        map->sources.notes,
		        "%s: the layout of its GHC info tables is not recognised (a profiling "
		        "build, an old GHC, or not x86-64), so its local Haskell procedures "
		        "are not found",
		        name);
	else if (!has_exported_symbols(map) && !binary_section(map->sources.binary, ".symtab"))
		intern_printf(
		        map->sources.notes,
		        "%s is a stripped Haskell program, so its procedures have no names or "
		        "modules; build it unstripped (cabal: --disable-executable-stripping, "
		        "stack: --no-strip), and add ghc's -g to name local procedures too",
		        name);
}

void survey_ghc(struct codemap *map)
{
	enum ghc_layout layout = ghc_layout_of(map->sources.binary);
	if (layout == GHC_ABSENT)
		return;
	leave_notes(map, layout);
	AUTO(vec_deinit) range_vec foreign = {0};
	find_foreign_code(map, &foreign);
	size_t next = 0;
	vec_each (code, &map->sources.binary->code) {
		uint64_t start = code->start;
		for (; next < foreign.count && foreign.at[next].start < code->end; next++) {
			survey_stretch(map, (struct range){start, foreign.at[next].start},
			               layout == GHC_RECOGNISED);
			start = MAX(start, foreign.at[next].end);
		}
		survey_stretch(map, (struct range){start, code->end}, layout == GHC_RECOGNISED);
	}
}
