/* The rules are those of perf 6.1 and gprof 2.40. */
#include "codemap/table/tools.h"

#include "base/sorted.h"

/* The bytes that a tool gives to a symbol. */
struct reach {
	uint64_t start, end;
	const struct symbol *symbol;
};
typedef VEC(struct reach) reach_vec;

/* Symbols come in order of address. Each ends at the next, and the longest at an address counts. */
static void add_reach(reach_vec *reaches, const struct symbol *symbol, uint64_t end)
{
	struct reach *last = reaches->count ? vec_last(reaches) : NULL;
	if (last && last->start == symbol->address) {
		if (symbol->size > last->symbol->size)
			*last = (struct reach){symbol->address, end, symbol};
		return;
	}
	if (last)
		last->end = MIN(last->end, symbol->address);
	vec_push(reaches, {symbol->address, end, symbol});
}

static struct tool_score score(const reach_vec *reaches, const claim_vec *ranges)
{
	struct tool_score score = {0};
	vec_each (range, ranges) {
		if (range->function->evidence == EVIDENCE_PLT)
			continue;
		score.total += range->end - range->start;
		score.raw += range->end - range->start;
		for (size_t i = vec_count_up_to(reaches, end, range->start);
		     i < reaches->count && reaches->at[i].start < range->end; i++) {
			const struct reach *reach = &reaches->at[i];
			uint64_t size =
			        MIN(reach->end, range->end) - MAX(reach->start, range->start);
			score.raw -= size;
			if (!layout_names(ranges, reach->symbol, range->function))
				score.misnamed += size;
		}
	}
	return score;
}

static bool perf_takes(const struct binary *binary, const struct symbol *symbol)
{
	if (symbol->type != STT_NOTYPE)
		return true;
	uint8_t visibility = ELF64_ST_VISIBILITY(symbol->other);
	return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
	       symbol->section < binary->sections.count &&
	       strstr(binary->sections.at[symbol->section].name, "text");
}

struct tool_score tools_score_perf(const struct codemap *map, const claim_vec *ranges)
{
	AUTO(vec_deinit) reach_vec reaches = {0};
	vec_each (symbol, &map->symbols)
		if (perf_takes(map->sources.binary, symbol))
			add_reach(&reaches, symbol, symbol->size ? symbol_end(symbol) : UINT64_MAX);
	return score(&reaches, ranges);
}

/* gprof is meant to keep local names such as `f.constprop.0` and `f.0`, but drops those too. */
bool tools_gprof_takes(const struct symbol *symbol)
{
	if (symbol->type == STT_GNU_IFUNC)
		return false;
	if (symbol->binding == STB_LOCAL)
		return !strpbrk(symbol->name, "$.");
	return symbol->binding != STB_WEAK || symbol->type != STT_OBJECT;
}

struct tool_score tools_score_gprof(const struct codemap *map, const claim_vec *ranges)
{
	AUTO(vec_deinit) symbol_vec symbols = {0};
	symbols_read(map->sources.binary, SHT_SYMTAB, &symbols);
	survey_keep_code_symbols(map->sources.binary, &symbols, NULL);
	AUTO(vec_deinit) reach_vec reaches = {0};
	vec_each (symbol, &symbols)
		if (tools_gprof_takes(symbol))
			add_reach(&reaches, symbol, UINT64_MAX);
	return score(&reaches, ranges);
}
