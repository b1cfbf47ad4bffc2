#include "binary/dwarf/scopes.h"

#include "binary/dwarf/ranges.h"

/* A unit's out-of-line functions that have live code. */
struct dw_functions {
	struct dw_function *at;
	struct dw_spans spans; /* each owner is a place in `at` */
	bool complete;
};

/* Unless `nested`, it passes over what lies within types and functions, which is most of a unit. */
static void read_functions(const struct dw_unit *unit, bool nested, struct dw_functions *ret)
{
	struct arena *arena = &unit->file->reader->arena;
	AUTO(vec_deinit) VEC(struct dw_function) functions = {0};
	AUTO(vec_deinit) dw_span_vec spans = {0};
	struct cursor in = unit->entries;
	ret->complete = true;
	while (cursor_left(&in)) {
		size_t offset = in.position, first = spans.count;
		const struct dw_abbrev *abbrev = dw_entry_begin(unit, &in);
		if (!abbrev)
			continue;
		bool has_code = abbrev->tag == DW_TAG_subprogram && abbrev->has_addresses;
		bool passed = !nested && abbrev->has_sibling && abbrev->tag != DW_TAG_namespace &&
		              abbrev->tag != DW_TAG_module;
		if (!has_code && !passed) {
			dw_entry_skip(unit, &in, abbrev);
			continue;
		}
		struct dw_entry entry;
		dw_entry_read(unit, &in, abbrev, &entry);
		if (has_code && !in.failed)
			dw_ranges_add(unit, &entry, functions.count, &spans);
		if (spans.count > first)
			vec_push(&functions, {offset, .range_count = spans.count - first});
		if (passed)
			dw_skip_children(unit, &in, &entry);
		ret->complete &= !passed;
	}
	if (in.failed)
		dw_file_damaged(unit->file, DEBUG_INFO);

	const struct dw_span *ranges = ARENA_ITEMS(arena, &spans);
	vec_each (function, &functions) {
		function->ranges = ranges;
		ranges += function->range_count;
	}
	ret->at = ARENA_ITEMS(arena, &functions);
	ret->spans = dw_spans_settle(arena, &spans, LOWEST_OWNER_WINS);
}

static const struct dw_functions *functions_of(struct dw_unit *unit, bool nested)
{
	struct dw_functions **functions = &unit->functions[nested];
	if (!*functions) {
		*functions = arena_alloc(&unit->file->reader->arena, sizeof(**functions));
		read_functions(unit, nested, *functions);
	}
	return *functions;
}

struct dw_function *dw_function_within(struct dw_unit *unit, uint64_t start, uint64_t end)
{
	const struct dw_functions *functions = functions_of(unit, false);
	if (!functions->complete && !vec_covering(&functions->spans, start))
		functions = functions_of(unit, true);
	size_t i = dw_spans_from(&functions->spans, start);
	const struct dw_span *span = i < functions->spans.count ? &functions->spans.at[i] : NULL;
	return span && (span->start <= start || span->start < end) ? &functions->at[span->owner]
	                                                           : NULL;
}

/* In the stack of open entries: a nested function, whose calls are its own. */
#define FOREIGN (NO_ID - 1)

static void read_calls(const struct dw_unit *unit, struct dw_function *function)
{
	AUTO(vec_deinit) VEC(struct dw_inlined) calls = {0};
	AUTO(vec_deinit) dw_span_vec spans = {0};
	AUTO(vec_deinit) id_vec open = {0}; /* for each open entry, the innermost call around it */
	struct cursor in = unit->entries;
	cursor_seek(&in, function->entry_offset);
	do {
		size_t offset = in.position;
		const struct dw_abbrev *abbrev = dw_entry_begin(unit, &in);
		if (!abbrev) {
			open.count -= open.count > 0;
			continue;
		}
		uint32_t within = open.count ? *vec_last(&open) : NO_ID;
		if (open.count && abbrev->tag == DW_TAG_subprogram)
			within = FOREIGN;
		if (abbrev->tag == DW_TAG_inlined_subroutine && within != FOREIGN) {
			struct dw_entry entry;
			dw_entry_read(unit, &in, abbrev, &entry);
			if (!in.failed)
				dw_ranges_add(unit, &entry, calls.count, &spans);
			vec_push(&calls, {offset, within});
			within = calls.count - 1;
		} else {
			dw_entry_skip(unit, &in, abbrev);
		}
		if (abbrev->has_children)
			vec_push(&open, within);
	} while (open.count && cursor_left(&in));
	dw_file_afford(unit->file, DEBUG_INFO, in.position - function->entry_offset);

	struct arena *arena = &unit->file->reader->arena;
	function->calls = ARENA_ITEMS(arena, &calls);
	function->call_spans = dw_spans_settle(arena, &spans, HIGHEST_OWNER_WINS);
}

uint32_t dw_innermost_call(const struct dw_unit *unit, struct dw_function *function,
                           uint64_t address)
{
	if (!function->calls && dw_file_afford(unit->file, DEBUG_INFO, 0))
		read_calls(unit, function);
	const struct dw_span *span = vec_covering(&function->call_spans, address);
	return span ? span->owner : NO_ID;
}
