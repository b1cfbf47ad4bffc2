#include "binary/dwarf/abbrev.h"

#include "binary/dwarf/spans.h"

typedef VEC(struct dw_step) step_vec;

static enum dw_attribute attribute_of(uint64_t name)
{
	switch (name) {
	case DW_AT_name:
		return ATTR_NAME;
	case DW_AT_linkage_name:
	case DW_AT_MIPS_linkage_name:
		return ATTR_LINKAGE_NAME;
	case DW_AT_low_pc:
		return ATTR_LOW_PC;
	case DW_AT_high_pc:
		return ATTR_HIGH_PC;
	case DW_AT_ranges:
		return ATTR_RANGES;
	case DW_AT_abstract_origin:
		return ATTR_ORIGIN;
	case DW_AT_specification:
		return ATTR_SPECIFICATION;
	case DW_AT_decl_file:
		return ATTR_DECL_FILE;
	case DW_AT_decl_line:
		return ATTR_DECL_LINE;
	case DW_AT_call_file:
		return ATTR_CALL_FILE;
	case DW_AT_call_line:
		return ATTR_CALL_LINE;
	case DW_AT_stmt_list:
		return ATTR_STMT_LIST;
	case DW_AT_comp_dir:
		return ATTR_COMP_DIR;
	case DW_AT_language:
		return ATTR_LANGUAGE;
	case DW_AT_str_offsets_base:
		return ATTR_STR_OFFSETS_BASE;
	case DW_AT_addr_base:
	case DW_AT_GNU_addr_base:
		return ATTR_ADDR_BASE;
	case DW_AT_rnglists_base:
	case DW_AT_GNU_ranges_base:
		return ATTR_RANGES_BASE;
	case DW_AT_dwo_name:
	case DW_AT_GNU_dwo_name:
		return ATTR_DWO_NAME;
	case DW_AT_GNU_dwo_id:
		return ATTR_DWO_ID;
	case DW_AT_sibling:
		return ATTR_SIBLING;
	default:
		return ATTR_IGNORED;
	}
}

static bool add_step(struct dw_abbrev *abbrev, step_vec *steps, struct dw_step step)
{
	abbrev->size = MIN(abbrev->size + step.size, VARIABLE_SIZE);
	abbrev->has_addresses |= step.attribute == ATTR_HIGH_PC || step.attribute == ATTR_RANGES;
	abbrev->has_sibling |= step.attribute == ATTR_SIBLING && step.form != DW_FORM_ref_addr;
	struct dw_step *last = abbrev->step_count ? vec_last(steps) : NULL;
	if (last && last->attribute == ATTR_IGNORED && step.attribute == ATTR_IGNORED &&
	    last->size + step.size < VARIABLE_SIZE) {
		last->size += step.size;
		return true;
	}
	vec_push(steps, step);
	return ++abbrev->step_count < UINT8_MAX;
}

static bool read_abbrev(struct cursor *in, struct dw_format format, struct dw_abbrev *abbrev,
                        step_vec *steps)
{
	abbrev->first_step = steps->count;
	abbrev->tag = cursor_uleb(in);
	abbrev->has_children = cursor_u8(in);
	for (;;) {
		uint64_t name = cursor_uleb(in), form = cursor_uleb(in);
		if (!name && !form)
			return !in->failed;
		struct dw_step step = {attribute_of(name), dw_form_size(format, form), form};
		if (form == DW_FORM_implicit_const)
			step.constant = cursor_sleb(in);
		if (form > UINT16_MAX || !add_step(abbrev, steps, step))
			return false;
	}
}

static void read_table(struct dw_file *file, uint64_t offset, struct dw_format format,
                       struct dw_abbrevs *table)
{
	AUTO(vec_deinit) VEC(struct dw_abbrev) abbrevs = {0};
	AUTO(vec_deinit) step_vec steps = {0};
	vec_reserve(&abbrevs, 256);
	vec_reserve(&steps, 1024);
	struct cursor in = dw_file_cursor(file, DEBUG_ABBREV, offset);
	for (uint64_t code; (code = cursor_uleb(&in));) {
		struct dw_abbrev abbrev = {.code = code};
		if (!read_abbrev(&in, format, &abbrev, &steps)) {
			dw_file_damaged(file, DEBUG_ABBREV);
			break;
		}
		vec_push(&abbrevs, abbrev);
	}
	dw_file_afford(file, DEBUG_ABBREV, in.position - MIN(offset, in.position));
	vec_sort_by(&abbrevs, code);
	struct arena *arena = &file->reader->arena;
	*table = (struct dw_abbrevs){ARENA_ITEMS(arena, &abbrevs), abbrevs.count,
	                             ARENA_ITEMS(arena, &steps)};
}

const struct dw_abbrevs *dw_abbrevs_at(struct dw_file *file, uint64_t offset,
                                       struct dw_format format)
{
	/* Units of different formats may share a table, and the plans hold sizes. */
	uint64_t key =
	        offset << 16 | format.version << 8 | format.offset_size << 4 | format.address_size;
	struct dw_abbrevs *table = dw_file_recall(file, &file->abbrevs, key);
	if (!table) {
		table = dw_file_remember(file, &file->abbrevs, key, sizeof(*table));
		if (dw_file_afford(file, DEBUG_ABBREV, 0))
			read_table(file, offset, format, table);
	}
	return table;
}
