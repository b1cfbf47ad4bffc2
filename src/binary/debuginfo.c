#include "binary/debuginfo.h"

#include "base/limits.h"
#include "binary/dwarf/coverage.h"
#include "binary/dwarf/identity.h"
#include "binary/dwarf/lines.h"
#include "binary/dwarf/scopes.h"
#include "binary/dwarf/split.h"

struct debuginfo {
	struct dw_reader reader;
	struct dw_coverage coverage;
	VEC(struct source_frame) frames;
	range_vec ranges;
};

struct debuginfo *debuginfo_create(const struct binary *file, const struct debug_search *search,
                                   struct interner *notes)
{
	if (!debug_file_has_dwarf(file))
		return NULL;
	if (file->type == ET_REL) {
		intern_printf(notes, "%s is not linked yet, so its source lines are not read",
		              file->path);
		return NULL;
	}
	struct debuginfo *info = NEW(struct debuginfo);
	dw_reader_init(&info->reader, file, search, notes);
	return info;
}

void debuginfo_destroy(struct debuginfo *info)
{
	dw_reader_deinit(&info->reader);
	vec_deinit(&info->frames);
	vec_deinit(&info->ranges);
	free(info);
}

/* Adds the frame of an inlined call, and moves `frame` out to the place of the call. */
static void add_inlined(struct debuginfo *info, struct dw_unit *unit, uint64_t entry_offset,
                        struct source_frame *frame)
{
	struct dw_entry entry;
	if (!dw_entry_at(unit, entry_offset, &entry))
		return;
	struct source_frame caller = dw_lines_file(unit, entry.attributes[ATTR_CALL_FILE]);
	caller.line = dw_value_u32(entry.attributes[ATTR_CALL_LINE]);
	dw_identify(unit, entry_offset, &entry, true, frame);
	vec_push(&info->frames, *frame);
	*frame = caller;
}

static struct dw_unit *unit_at(struct debuginfo *info, uint64_t address)
{
	struct dw_unit *unit = dw_coverage_find(&info->coverage, &info->reader, address);
	return unit ? dw_full_unit(unit) : NULL;
}

size_t debuginfo_frames(struct debuginfo *info, struct elf_addr address,
                        const struct source_frame **ret)
{
	struct dw_unit *unit = unit_at(info, address.value);
	if (!unit)
		return 0;
	struct source_frame frame = {0};
	bool wants_line = info->reader.search->detail == DETAIL_LINES;
	bool has_line = wants_line && dw_lines_find(unit, address.value, &frame);
	struct dw_function *function = dw_function_within(unit, address.value, address.value);
	if (!has_line && !function)
		return 0;
	info->frames.count = 0;
	if (function) {
		for (uint32_t call = dw_innermost_call(unit, function, address.value);
		     call != NO_ID && info->frames.count + 1 < INLINE_DEPTH_LIMIT;
		     call = function->calls[call].outer)
			add_inlined(info, unit, function->calls[call].entry_offset, &frame);
		struct dw_entry entry;
		if (dw_entry_at(unit, function->entry_offset, &entry))
			dw_identify(unit, function->entry_offset, &entry, false, &frame);
	}
	vec_push(&info->frames, frame);
	/* Only its file tells the language of an inlined function that the compiler made up. */
	if (!wants_line && info->frames.count > 1 && !info->frames.at->declared_file &&
	    dw_lines_find(unit, address.value, &frame))
		info->frames.at->file = frame.file;
	*ret = info->frames.at;
	return info->frames.count;
}

bool debuginfo_unit(struct debuginfo *info, struct elf_addr address, struct source_unit *ret)
{
	struct dw_unit *unit = unit_at(info, address.value);
	if (unit)
		*ret = (struct source_unit){dw_string(unit, unit->name), unit->language};
	return unit;
}

static bool subprogram_within(struct debuginfo *info, struct dw_unit *unit, uint64_t start,
                              uint64_t end, struct subprogram *ret)
{
	const struct dw_function *function = unit ? dw_function_within(unit, start, end) : NULL;
	struct dw_entry entry;
	if (!function || !dw_entry_at(unit, function->entry_offset, &entry))
		return false;
	struct source_frame names = {0};
	dw_identify(unit, function->entry_offset, &entry, false, &names);
	info->ranges.count = 0;
	for (size_t i = 0; i < function->range_count; i++)
		vec_push(&info->ranges, {function->ranges[i].start, function->ranges[i].end});
	*ret = (struct subprogram){function->ranges[0].start, info->ranges.at, info->ranges.count,
	                           names.name, names.linkage_name};
	return true;
}

bool debuginfo_subprogram(struct debuginfo *info, struct elf_addr address, struct elf_addr end,
                          struct subprogram *ret)
{
	uint64_t start = address.value;
	if (subprogram_within(info, unit_at(info, start), start, start, ret))
		return true;
	struct dw_spans units = dw_coverage_all(&info->coverage, &info->reader);
	for (size_t i = dw_spans_from(&units, start);
	     i < units.count && units.at[i].start < end.value; i++) {
		uint64_t from = MAX(start, units.at[i].start), to = MIN(end.value, units.at[i].end);
		if (subprogram_within(info, unit_at(info, from), from, to, ret))
			return true;
	}
	return false;
}
