#include "codemap/table/check.h"

#include "base/sorted.h"

struct checker {
	struct table_check result;
	claim_vec ranges;
	symbol_vec symbols;
	range_vec covered; /* by sized symbols; sorted and disjoint */
};

static bool is_start_up_label(const char *name)
{
	static const char *const labels[] = {
	        "_init",
	        "_fini",
	        "frame_dummy",
	        "__do_global_dtors_aux",
	        "register_tm_clones",
	        "deregister_tm_clones",
	        "__do_global_ctors_aux",
	        "__restore_rt",
	        "__wrap_main",
	};
	for (size_t i = 0; i < COUNT_OF(labels); i++)
		if (equal(name, labels[i]))
			return true;
	return false;
}

static void add_defect(struct checker *checker, struct defect defect)
{
	const struct claim *range = vec_covering(&checker->ranges, defect.range.start);
	defect.function = range ? range->function : NULL;
	if (!defect.other && defect.symbol && is_start_up_label(defect.symbol))
		checker->result.excused++;
	else
		vec_push(&checker->result.defects, defect);
}

/* Symbols at one address are aliases, not an overlap. */
static void check_overlaps(struct checker *checker)
{
	const struct symbol *open = NULL; /* reaches furthest */
	vec_each (symbol, &checker->symbols) {
		if (!symbol->size)
			continue;
		struct range range = {symbol->address, symbol_end(symbol)};
		if (!open || range.start >= symbol_end(open))
			vec_push(&checker->covered, range);
		else if (open->address != range.start)
			add_defect(checker,
			           (struct defect){DEFECT_OVERLAP,
			                           {range.start, MIN(range.end, symbol_end(open))},
			                           symbol->name,
			                           open->name});
		if (!open || range.end > symbol_end(open))
			open = symbol;
		vec_last(&checker->covered)->end = symbol_end(open);
	}
}

static void check_inner_labels(struct checker *checker)
{
	vec_each (symbol, &checker->symbols) {
		const struct claim *range = vec_covering(&checker->ranges, symbol->address);
		if (!symbol->size && range && symbol->address > range->start)
			add_defect(checker, (struct defect){DEFECT_INNER_LABEL,
			                                    {symbol->address, symbol->address},
			                                    symbol->name});
	}
}

static void check_coverage(struct checker *checker, struct range range)
{
	const range_vec *covered = &checker->covered;
	for (size_t i = vec_count_up_to(covered, end, range.start); range.start < range.end; i++) {
		struct range next =
		        i < covered->count ? covered->at[i] : (struct range){range.end, range.end};
		if (next.start > range.start)
			add_defect(checker,
			           (struct defect){DEFECT_NO_SYMBOL,
			                           {range.start, MIN(next.start, range.end)}});
		range.start = next.end;
	}
}

/* One good symbol at the entry is enough. */
static void check_range(struct checker *checker, const struct claim *claim)
{
	struct symbol_run run = symbols_at(&checker->symbols, claim->function->entry);
	bool typed = false, sized = false;
	const char *name = run.count ? run.at->name : NULL;
	vec_each (symbol, &run) {
		if (symbol->name == claim->function->symbol)
			name = symbol->name;
		typed |= symbol_is_function(symbol);
		sized |= symbol->size > 0;
	}
	struct range range = {claim->start, claim->end};
	if (sized || !run.count)
		check_coverage(checker, range);
	if (!run.count || claim->start != claim->function->entry)
		return;
	if (!typed)
		add_defect(checker, (struct defect){DEFECT_NO_TYPE, range, name});
	if (!sized)
		add_defect(checker, (struct defect){DEFECT_NO_SIZE, range, name});
}

/* Where instructions cannot be decoded, a label may have no function. */
static void check_unplaced_labels(struct checker *checker)
{
	vec_each (symbol, &checker->symbols)
		if (symbol_is_function(symbol) && !symbol->size &&
		    !vec_covering(&checker->ranges, symbol->address))
			add_defect(checker, (struct defect){DEFECT_NO_SIZE,
			                                    {symbol->address, symbol->address},
			                                    symbol->name});
}

static int by_kind_and_address(const void *left, const void *right)
{
	const struct defect *a = left, *b = right;
	return a->kind != b->kind ? COMPARE(a->kind, b->kind)
	                          : COMPARE(a->range.start, b->range.start);
}

struct table_check table_check(struct codemap *map)
{
	struct checker checker = {0};
	layout_ranges(map, &checker.ranges);
	layout_read_table(map->sources.binary, &checker.symbols);
	survey_keep_code_symbols(map->sources.binary, &checker.symbols, NULL);
	check_overlaps(&checker);
	check_inner_labels(&checker);
	check_unplaced_labels(&checker);
	vec_each (range, &checker.ranges)
		if (range->function->evidence != EVIDENCE_PLT)
			check_range(&checker, range);
	vec_sort(&checker.result.defects, by_kind_and_address);
	checker.result.perf = tools_score_perf(map, &checker.ranges);
	checker.result.gprof = tools_score_gprof(map, &checker.ranges);
	vec_deinit(&checker.ranges);
	vec_deinit(&checker.symbols);
	vec_deinit(&checker.covered);
	return checker.result;
}
