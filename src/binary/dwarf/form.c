#include "binary/dwarf/form.h"

uint8_t dw_form_size(struct dw_format format, uint64_t form)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sig8:
	case DW_FORM_ref_sup8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return format.address_size;
	case DW_FORM_ref_addr:
		return format.version == 2 ? format.address_size : format.offset_size;
	case DW_FORM_strp:
	case DW_FORM_line_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return format.offset_size;
	default:
		return VARIABLE_SIZE;
	}
}

struct dw_value dw_form_read(struct cursor *in, struct dw_format format, uint64_t form)
{
	if (form == DW_FORM_indirect)
		form = cursor_uleb(in);
	struct dw_value value = {.form = form};
	switch (form) {
	case DW_FORM_string:
		value.text = cursor_string(in);
		break;
	case DW_FORM_sdata:
		value.number = cursor_sleb(in);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = cursor_uleb(in);
		break;
	case DW_FORM_exprloc:
	case DW_FORM_block:
		cursor_skip(in, cursor_uleb(in));
		break;
	case DW_FORM_block1:
		cursor_skip(in, cursor_u8(in));
		break;
	case DW_FORM_block2:
		cursor_skip(in, cursor_u16(in));
		break;
	case DW_FORM_block4:
		cursor_skip(in, cursor_u32(in));
		break;
	default: {
		uint8_t size = dw_form_size(format, form);
		if (size != VARIABLE_SIZE) {
			value.number = dw_read_uint(in, size);
		} else {
			value.form = 0;
			cursor_fail(in);
		}
	}
	}
	return value;
}
