/*
 * .debug_aranges answers without touching any unit, but clang writes none, so it may list only some
 * of a program's units. The others are read at the first address that it does not know.
 */
#include "binary/dwarf/coverage.h"

#include "binary/dwarf/lines.h"
#include "binary/dwarf/ranges.h"

static bool read_listed_unit(struct dw_reader *reader, struct cursor *section, dw_span_vec *spans,
                             struct map *listed)
{
	size_t start = section->position;
	uint8_t offset_size;
	struct cursor in = dw_read_contents(section, &offset_size);
	if (!cursor_left(&in))
		return !in.failed;
	uint16_t version = cursor_u16(&in);
	uint64_t unit = cursor_uint(&in, offset_size);
	uint8_t size = cursor_u8(&in), segment_size = cursor_u8(&in);
	if (in.failed || version != 2 || segment_size || (size != 4 && size != 8))
		return false;
	size_t pair_size = 2 * (size_t)size;
	cursor_skip(&in, (start - in.position) % pair_size);
	/* A pair of zeros ends the list, but a discarded function may look the same. */
	while (cursor_left(&in) >= pair_size) {
		uint64_t address = dw_read_uint(&in, size), end = address + dw_read_uint(&in, size);
		if (address < end && dw_is_code(reader, address)) {
			vec_push(spans, {address, end, unit});
			*map_slot(listed, unit) = 0;
		}
	}
	return true;
}

static void add_unlisted_unit(struct dw_unit *unit, dw_span_vec *spans)
{
	struct dw_entry root;
	if ((unit->tag != DW_TAG_compile_unit && unit->tag != DW_TAG_skeleton_unit) ||
	    !dw_entry_at(unit, unit->entries.position, &root))
		return;
	if (root.attributes[ATTR_RANGES].form || root.attributes[ATTR_HIGH_PC].form) {
		dw_ranges_add(unit, &root, unit->start, spans);
		return;
	}
	struct dw_spans extent = dw_lines_extent(unit);
	vec_each (span, &extent)
		vec_push(spans, {span->start, span->end, unit->start});
}

static void read_coverage(struct dw_coverage *coverage, struct dw_reader *reader, bool complete)
{
	struct dw_file *file = reader->main;
	AUTO(vec_deinit) dw_span_vec spans = {0};
	AUTO(map_deinit) struct map listed = {0};
	for (struct cursor in = dw_file_cursor(file, DEBUG_ARANGES, 0); cursor_left(&in);)
		if (!read_listed_unit(reader, &in, &spans, &listed))
			dw_file_damaged(file, DEBUG_ARANGES);
	if (complete) {
		dw_units_count(file, UINT64_MAX);
		vec_each (start, &file->unit_starts)
			if (map_get(&listed, *start) == NO_ID)
				add_unlisted_unit(dw_unit_at(file, *start), &spans);
	}
	coverage->spans = dw_spans_settle(&reader->arena, &spans, LOWEST_OWNER_WINS);
	coverage->state = complete ? COVERAGE_COMPLETE : COVERAGE_LISTED;
}

struct dw_spans dw_coverage_all(struct dw_coverage *coverage, struct dw_reader *reader)
{
	if (coverage->state != COVERAGE_COMPLETE)
		read_coverage(coverage, reader, true);
	return coverage->spans;
}

struct dw_unit *dw_coverage_find(struct dw_coverage *coverage, struct dw_reader *reader,
                                 uint64_t address)
{
	if (coverage->state == COVERAGE_UNREAD)
		read_coverage(coverage, reader, false);
	const struct dw_span *span = vec_covering(&coverage->spans, address);
	if (!span && coverage->state != COVERAGE_COMPLETE) {
		read_coverage(coverage, reader, true);
		span = vec_covering(&coverage->spans, address);
	}
	struct dw_unit *unit = span ? dw_unit_at(reader->main, span->owner) : NULL;
	return unit && unit->tag ? unit : NULL;
}
