#include "codemap/table/repair.h"

#include "base/map.h"
#include "base/sorted.h"
#include "codemap/table/tools.h"

/* What one symbol is to cover: ranges of a function with no other function between them. */
struct span {
	uint64_t start, end;
	const struct function *function;
	const char *name; /* of a symbol that it has, or NULL */
	bool gprof_sees;
};

struct mender {
	struct mended_table *table;
	struct resolver *resolver;
	claim_vec ranges;
	VEC(struct span) spans;
	struct map part_counts; /* by entry */
};

static bool has_part_symbol(const struct mender *mender, const struct claim *range)
{
	struct symbol_run run = survey_symbols_at(mender->resolver->map, range->start);
	vec_each (symbol, &run)
		if (layout_names(&mender->ranges, symbol, range->function))
			return true;
	return false;
}

static void find_spans(struct mender *mender)
{
	const range_vec *sections = &mender->resolver->sources.binary->code;
	vec_each (range, &mender->ranges) {
		struct span *last = mender->spans.count ? vec_last(&mender->spans) : NULL;
		if (last && last->function == range->function &&
		    range->start != range->function->entry && !has_part_symbol(mender, range) &&
		    vec_covering(sections, last->start) == vec_covering(sections, range->start))
			last->end = range->end;
		else
			vec_push(&mender->spans, {range->start, range->end, range->function});
	}
}

static void keep(struct mender *mender, struct span *span, struct symbol symbol)
{
	if (!symbol_is_function(&symbol))
		symbol.type = STT_FUNC;
	symbol.size = span->end - span->start;
	vec_push(&mender->table->symbols, symbol);
	if (!span->name || symbol.name == span->function->symbol)
		span->name = symbol.name;
	span->gprof_sees |= tools_gprof_takes(&symbol);
}

/* Other tools let any symbol split a function, so those inside one go. */
static void mend_symbols(struct mender *mender)
{
	const struct binary *binary = mender->resolver->sources.binary;
	const struct section *descriptors = binary_section(binary, ".opd");
	struct mended_table *table = mender->table;
	AUTO(vec_deinit) symbol_vec old = {0};
	layout_read_table(binary, &old);
	for (size_t i = 1; i < old.count; i++) {
		struct symbol placed = old.at[i];
		bool in_code = survey_place_symbol(binary, descriptors, &placed) &&
		               !survey_is_marker(&placed);
		struct span *span = in_code ? vec_covering(&mender->spans, placed.address) : NULL;
		if (!span) {
			vec_push(&table->symbols, old.at[i]);
		} else if (placed.address != span->start) {
			table->removed++;
		} else {
			table->corrected += !symbol_is_function(&placed) ||
			                    placed.size != span->end - span->start;
			keep(mender, span, old.at[i]);
		}
	}
}

static const char *name_of(struct mender *mender, const struct function *function)
{
	if (function->symbol)
		return function->symbol;
	if (function->given_name && function->evidence != EVIDENCE_PLT)
		return function->given_name;
	return names_of_function(mender->resolver->names, function).name;
}

static const char *new_name(struct mender *mender, const struct span *span)
{
	const struct function *function = span->function;
	if (span->start == function->entry || function->evidence == EVIDENCE_PLT)
		return name_of(mender, function);
	uint32_t *count = map_slot(&mender->part_counts, function->entry);
	*count = *count == NO_ID ? 1 : *count + 1;
	return arena_printf(&mender->table->arena, "%s.__part.%u", name_of(mender, function),
	                    *count);
}

static void add_symbol(struct mender *mender, struct span *span, const char *name, uint8_t binding)
{
	keep(mender, span,
	     (struct symbol){.address = span->start,
	                     .name = name,
	                     .binding = binding,
	                     .section = SECTION_BY_ADDRESS});
	mender->table->added++;
}

/* gprof passes over local names with a dot in them, but over no global one. */
static void name_span(struct mender *mender, struct span *span)
{
	if (!span->name) {
		const struct function *function = span->function;
		add_symbol(mender, span, new_name(mender, span), STB_LOCAL);
		for (size_t i = 0; span->start == function->entry && i < function->alias_count; i++)
			add_symbol(mender, span, function->aliases[i], STB_LOCAL);
	}
	if (!span->gprof_sees)
		add_symbol(mender, span, span->name, STB_GLOBAL);
}

void mended_table_init(struct mended_table *table, struct resolver *resolver)
{
	*table = (struct mended_table){0};
	struct mender mender = {table, resolver};
	layout_ranges(resolver->map, &mender.ranges);
	find_spans(&mender);
	mend_symbols(&mender);
	/* A nameless file keeps the new local symbols from passing for the last file's. */
	vec_push(&table->symbols, {.name = "", .type = STT_FILE, .section = SHN_ABS});
	vec_each (span, &mender.spans)
		name_span(&mender, span);
	vec_deinit(&mender.ranges);
	vec_deinit(&mender.spans);
	map_deinit(&mender.part_counts);
}

void mended_table_deinit(struct mended_table *table)
{
	vec_deinit(&table->symbols);
	arena_deinit(&table->arena);
}
