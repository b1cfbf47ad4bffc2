/*
 * Evidence: GHC's info tables. Most Haskell procedures have no symbol, but each has a table before
 * it, and runs on through its return points to the next procedure's table.
 */
#include "base/sorted.h"
#include "binary/frames.h"
#include "codemap/code.h"
#include "codemap/runtimes/ghc_extent.h"
#include "codemap/runtimes/ghc_layout.h"
#include "codemap/runtimes/ghc_symbol.h"
#include "codemap/survey.h"

struct procedure {
	uint64_t entry;
	uint64_t table;    /* where its table starts; the entry if it has none */
	uint64_t sized_to; /* the end according to its symbol, or 0 */
	bool exact;        /* nothing past `sized_to` can be part of it */
	uint32_t type;     /* of its table, if the table is all that shows it; else 0 */
};
typedef VEC(struct procedure) procedure_vec;

/* `symbols --repair` gives procedures names that hold their addresses. */
static bool is_from_repair(const struct codemap *map, const struct symbol *symbol)
{
	struct ghc_table table;
	return strstr(symbol->name, "0x") &&
	       ghc_table_before(map->sources.binary, (struct elf_addr){symbol->address}, &table);
}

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
		    ghc_symbol_parse(symbol->name).kind == GHC_SYMBOL_FOREIGN &&
		    !is_from_repair(map, symbol))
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
		if (table.slow_entry >= stretch.start && table.slow_entry < stretch.end)
			vec_push(found, {table.slow_entry, table.slow_entry});
		vec_push(found, {entry, table.start, .type = table.type});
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

static void claim(struct codemap *map, struct range range, enum evidence evidence)
{
	struct function *function = survey_add_function(map, range.start, evidence);
	function->runtime = RUNTIME_GHC;
	survey_name_from_symbols(map, function);
	survey_claim(map, function, range.start, range.end);
}

static void claim_procedure(struct codemap *map, const struct procedure *procedure, uint64_t limit)
{
	struct range range = {procedure->entry, MIN(procedure->sized_to, limit)};
	if (!procedure->exact && procedure->sized_to + 16 <= limit)
		range.end =
		        ghc_trim_padding(map->sources.binary, (struct range){range.start, limit});
	claim(map, range, range.end == procedure->sized_to ? EVIDENCE_SYMBOL : EVIDENCE_RUNTIME);
}

static void claim_routines(struct codemap *map, struct range range)
{
	while (range.start < range.end) {
		struct ghc_routine routine = ghc_read_routine(map, range);
		claim(map, (struct range){range.start, routine.end}, EVIDENCE_RUNTIME);
		survey_claim_data(map, routine.end, routine.next_entry);
		range.start = routine.next_entry;
	}
}

/* After a C function, the runtime's own code may start with a frame's table, or with none. */
static void claim_first_routines(struct codemap *map, struct range range, uint64_t stretch_end)
{
	enum { NEAR = 16 * 1024 };
	struct ghc_table table;
	uint64_t limit = MIN(stretch_end, range.start + NEAR);
	uint64_t entry = ghc_next_table(map->sources.binary, range.start, limit, &table);
	if (entry == limit || table.type <= GHC_THUNK_STATIC)
		return;
	uint64_t code =
	        code_skip_padding(map, (struct range){range.start, MAX(range.start, table.start)});
	claim_routines(map, (struct range){code < table.start ? code : entry, range.end});
}

/* Only the runtime has tables of types past the thunks', and its few thunks lie next to those. */
static bool is_runtimes(const procedure_vec *found, const struct procedure *procedure)
{
	return procedure->type > GHC_THUNK_STATIC ||
	       (procedure->type && procedure > found->at &&
	        procedure[-1].type > GHC_THUNK_STATIC) ||
	       (procedure->type && procedure < vec_last(found) &&
	        procedure[1].type > GHC_THUNK_STATIC);
}

static void survey_stretch(struct codemap *map, struct range stretch, bool tables_known)
{
	if (stretch.end <= stretch.start)
		return;
	AUTO(vec_deinit) procedure_vec found = {0};
	find_symbols(map, stretch, tables_known, &found);
	bool has_symbols = found.count;
	if (tables_known)
		find_tables(map->sources.binary, stretch, &found);
	reconcile(&found);
	if (tables_known && !has_symbols)
		claim_first_routines(
		        map,
		        (struct range){stretch.start, found.count ? found.at->table : stretch.end},
		        stretch.end);
	vec_each (procedure, &found) {
		uint64_t limit = procedure == vec_last(&found) ? stretch.end : procedure[1].table;
		survey_claim_data(map, procedure->table, procedure->entry);
		if (is_runtimes(&found, procedure))
			claim_routines(map, (struct range){procedure->entry, limit});
		else
			claim_procedure(map, procedure, limit);
	}
}

static bool has_haskell_symbols(const struct codemap *map)
{
	vec_each (symbol, &map->symbols)
		if (ghc_symbol_parse(symbol->name).kind != GHC_SYMBOL_FOREIGN)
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
	else if (!has_haskell_symbols(map) && !binary_section(map->sources.binary, ".symtab"))
		intern_printf(
		        map->sources.notes,
		        "%s is a stripped Haskell program; to name its procedures and their "
		        "modules, build it unstripped (cabal: --disable-executable-stripping, "
		        "stack: --no-strip), and add ghc's -g to name local procedures too",
		        name);
}

void survey_ghc(struct codemap *map)
{
	enum ghc_layout layout = ghc_layout_of(map->sources.binary);
	if (layout == GHC_ABSENT)
		return;
	map->has_haskell = true;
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
