/* How attribute values are encoded. */
#pragma once

#include <dwarf.h>

#include "base/cursor.h"

struct dw_format {
	uint8_t version, offset_size, address_size;
};

/** A value as it is stored: a number may be an index or an offset, as its form tells. */
struct dw_value {
	uint16_t form; /* 0 if the attribute is absent */
	union {
		uint64_t number;
		const char *text; /* for DW_FORM_string */
	};
};

enum { VARIABLE_SIZE = UINT8_MAX };

/** The bytes that a value takes, or VARIABLE_SIZE. */
uint8_t dw_form_size(struct dw_format format, uint64_t form);
/** An unknown form fails the cursor. Blocks are stepped over. */
struct dw_value dw_form_read(struct cursor *in, struct dw_format format, uint64_t form);

/** cursor_uint, with the usual sizes inlined. */
static inline uint64_t dw_read_uint(struct cursor *in, size_t size)
{
	switch (size) {
	case 1:
		return cursor_u8(in);
	case 2:
		return cursor_u16(in);
	case 4:
		return cursor_u32(in);
	case 8:
		return cursor_u64(in);
	default:
		return cursor_uint(in, size);
	}
}

/** The value if it is a constant that fits, or else 0: for lines and languages. */
static inline uint32_t dw_value_u32(struct dw_value value)
{
	return value.form && value.form != DW_FORM_string && value.number <= UINT32_MAX
	               ? value.number
	               : 0;
}
