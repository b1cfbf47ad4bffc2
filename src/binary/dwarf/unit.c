#include "binary/dwarf/unit.h"

void dw_entry_read(const struct dw_unit *unit, struct cursor *in, const struct dw_abbrev *abbrev,
                   struct dw_entry *ret)
{
	for (size_t i = 0; i < ATTR_IGNORED; i++)
		ret->attributes[i] = (struct dw_value){0};
	const struct dw_step *step = &unit->abbrevs->steps[abbrev->first_step];
	for (size_t left = abbrev->step_count; left; left--, step++) {
		struct dw_value value = {.form = step->form};
		if (step->size == VARIABLE_SIZE)
			value = dw_form_read(in, unit->format, step->form);
		else if (step->attribute == ATTR_IGNORED)
			cursor_skip(in, step->size);
		else
			value.number = step->size ? dw_read_uint(in, step->size)
			                          : (uint64_t)step->constant;
		if (step->attribute != ATTR_IGNORED)
			ret->attributes[step->attribute] = value;
	}
}

bool dw_skip_children(const struct dw_unit *unit, struct cursor *in, const struct dw_entry *entry)
{
	uint64_t sibling = unit->start + entry->attributes[ATTR_SIBLING].number;
	bool plausible = sibling > in->position && sibling < in->size;
	if (plausible)
		cursor_seek(in, sibling);
	return plausible;
}

uint16_t dw_entry_at(const struct dw_unit *unit, uint64_t offset, struct dw_entry *ret)
{
	struct cursor in = unit->entries;
	cursor_seek(&in, offset);
	const struct dw_abbrev *abbrev =
	        offset < unit->entries.position ? NULL : dw_entry_begin(unit, &in);
	if (abbrev)
		dw_entry_read(unit, &in, abbrev, ret);
	if (abbrev && !in.failed)
		return abbrev->tag;
	dw_file_damaged(unit->file, DEBUG_INFO);
	return 0;
}

static bool read_header(struct dw_unit *unit)
{
	struct dw_format *format = &unit->format;
	struct cursor section = dw_file_cursor(unit->file, DEBUG_INFO, unit->start);
	struct cursor in = dw_read_contents(&section, &format->offset_size);
	uint16_t version = cursor_u16(&in);
	format->version = version;
	uint8_t type = DW_UT_compile;
	if (version >= 5) {
		type = cursor_u8(&in);
		format->address_size = cursor_u8(&in);
	}
	uint64_t abbrev_offset = cursor_uint(&in, format->offset_size);
	if (version < 5)
		format->address_size = cursor_u8(&in);
	if (type == DW_UT_skeleton || type == DW_UT_split_compile)
		unit->dwo_id = cursor_u64(&in);
	if (type == DW_UT_type || type == DW_UT_split_type)
		cursor_skip(&in, sizeof(uint64_t) + format->offset_size);
	if (in.failed || version < 2 || version > 5 || format->address_size < 1 ||
	    format->address_size > 8)
		return false;
	unit->entries = in;
	unit->abbrevs = dw_abbrevs_at(unit->file, abbrev_offset, *format);
	return true;
}

static void read_root(struct dw_unit *unit)
{
	struct dw_entry root;
	unit->tag = dw_entry_at(unit, unit->entries.position, &root);
	if (!unit->tag)
		return;
	const struct dw_value *values = root.attributes;
	unit->name = values[ATTR_NAME];
	unit->comp_dir = values[ATTR_COMP_DIR];
	unit->stmt_list = values[ATTR_STMT_LIST];
	unit->dwo_name = values[ATTR_DWO_NAME];
	unit->language = dw_value_u32(values[ATTR_LANGUAGE]);
	if (values[ATTR_DWO_ID].form)
		unit->dwo_id = values[ATTR_DWO_ID].number;
	unit->addr_base = values[ATTR_ADDR_BASE].number;
	unit->str_offsets_base = values[ATTR_STR_OFFSETS_BASE].number;
	unit->ranges_base = values[ATTR_RANGES_BASE].number;
	if (!unit->file->split) {
		dw_address(unit, values[ATTR_LOW_PC], &unit->base_address);
	} else if (unit->format.version >= 5) {
		/* A split unit's tables begin just after their sections' headers. */
		uint64_t length_size = unit->format.offset_size == 8 ? 12 : 4;
		unit->str_offsets_base = length_size + 4;
		unit->ranges_base = length_size + 8;
	}
}

struct dw_unit *dw_unit_at(struct dw_file *file, uint64_t offset)
{
	struct dw_unit *unit = dw_file_recall(file, &file->units, offset);
	if (unit)
		return unit;
	unit = dw_file_remember(file, &file->units, offset, sizeof(*unit));
	unit->file = file;
	unit->start = offset;
	unit->skeleton = unit;
	if (read_header(unit))
		read_root(unit);
	else
		dw_file_damaged(file, DEBUG_INFO);
	return unit;
}

void dw_units_count(struct dw_file *file, uint64_t offset)
{
	struct cursor in = dw_file_cursor(file, DEBUG_INFO, file->counted_up_to);
	while (in.position <= offset && cursor_left(&in)) {
		uint64_t start = in.position;
		uint8_t offset_size;
		struct cursor contents = dw_read_contents(&in, &offset_size);
		if (in.failed)
			dw_file_damaged(file, DEBUG_INFO);
		else if (cursor_left(&contents))
			vec_push(&file->unit_starts, start);
	}
	file->counted_up_to = in.position;
}

static struct dw_unit *unit_holding(struct dw_file *file, uint64_t offset)
{
	if (!file)
		return NULL;
	dw_units_count(file, offset);
	const u64_vec *starts = &file->unit_starts;
	size_t count = count_up_to(starts->at, starts->count, sizeof(uint64_t), 0, offset);
	struct dw_unit *unit = count ? dw_unit_at(file, starts->at[count - 1]) : NULL;
	return unit && unit->tag ? unit : NULL;
}

struct dw_unit *dw_reference(struct dw_unit *unit, struct dw_value value, uint64_t *ret)
{
	*ret = value.number;
	switch (value.form) {
	case DW_FORM_ref1:
	case DW_FORM_ref2:
	case DW_FORM_ref4:
	case DW_FORM_ref8:
	case DW_FORM_ref_udata:
		*ret += unit->start;
		return unit;
	case DW_FORM_ref_addr:
		return unit_holding(unit->file, value.number);
	case DW_FORM_ref_sup4:
	case DW_FORM_ref_sup8:
	case DW_FORM_GNU_ref_alt:
		return unit_holding(dw_file_supplement(unit->file), value.number);
	default:
		return NULL;
	}
}

static const char *string_at(struct dw_file *file, enum dw_section section, uint64_t offset)
{
	if (!file)
		return "";
	struct cursor in = dw_file_cursor(file, section, offset);
	const char *text = cursor_string(&in);
	if (in.failed)
		dw_file_damaged(file, section);
	return text;
}

static bool table_item(struct dw_file *file, enum dw_section section, uint64_t base, uint64_t index,
                       uint8_t size, uint64_t *ret)
{
	struct cursor in = dw_file_cursor(file, section, base + index * size);
	*ret = dw_read_uint(&in, size);
	if (in.failed)
		dw_file_damaged(file, section);
	return !in.failed;
}

static const char *string_or_empty(const struct dw_unit *unit, struct dw_value value)
{
	switch (value.form) {
	case DW_FORM_string:
		return value.text;
	case DW_FORM_strp:
		return string_at(unit->file, DEBUG_STR, value.number);
	case DW_FORM_line_strp:
		return string_at(unit->file, DEBUG_LINE_STR, value.number);
	case DW_FORM_strp_sup:
	case DW_FORM_GNU_strp_alt:
		return string_at(dw_file_supplement(unit->file), DEBUG_STR, value.number);
	case DW_FORM_strx:
	case DW_FORM_strx1:
	case DW_FORM_strx2:
	case DW_FORM_strx3:
	case DW_FORM_strx4:
	case DW_FORM_GNU_str_index:
		if (!table_item(unit->file, DEBUG_STR_OFFSETS, unit->str_offsets_base, value.number,
		                unit->format.offset_size, &value.number))
			return "";
		return string_at(unit->file, DEBUG_STR, value.number);
	default:
		return "";
	}
}

const char *dw_string(const struct dw_unit *unit, struct dw_value value)
{
	const char *text = string_or_empty(unit, value);
	return *text ? text : NULL;
}

bool dw_address(const struct dw_unit *unit, struct dw_value value, uint64_t *ret)
{
	switch (value.form) {
	case DW_FORM_addr:
		*ret = value.number;
		return true;
	case DW_FORM_addrx:
	case DW_FORM_addrx1:
	case DW_FORM_addrx2:
	case DW_FORM_addrx3:
	case DW_FORM_addrx4:
	case DW_FORM_GNU_addr_index:
		return table_item(unit->skeleton->file, DEBUG_ADDR, unit->skeleton->addr_base,
		                  value.number, unit->format.address_size, ret);
	default:
		return false;
	}
}
