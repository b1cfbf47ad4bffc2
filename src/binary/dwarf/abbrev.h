/* Abbreviations, reduced to plans for reading the few attributes that matter and skipping others.
 */
#pragma once

#include "binary/dwarf/file.h"
#include "binary/dwarf/form.h"

enum dw_attribute {
	ATTR_NAME,
	ATTR_LINKAGE_NAME,
	ATTR_LOW_PC,
	ATTR_HIGH_PC,
	ATTR_RANGES,
	ATTR_ORIGIN,
	ATTR_SPECIFICATION,
	ATTR_DECL_FILE,
	ATTR_DECL_LINE,
	ATTR_CALL_FILE,
	ATTR_CALL_LINE,
	ATTR_STMT_LIST,
	ATTR_COMP_DIR,
	ATTR_LANGUAGE,
	ATTR_STR_OFFSETS_BASE,
	ATTR_ADDR_BASE,
	ATTR_RANGES_BASE,
	ATTR_DWO_NAME,
	ATTR_DWO_ID,
	ATTR_SIBLING,
	ATTR_IGNORED
};

/** One attribute, or a run of ignored ones of fixed size. */
struct dw_step {
	uint8_t attribute; /* enum dw_attribute */
	uint8_t size;      /* or VARIABLE_SIZE */
	uint16_t form;
	int32_t constant; /* for DW_FORM_implicit_const */
};

struct dw_abbrev {
	uint64_t code;
	uint32_t first_step;
	uint16_t tag;
	uint8_t step_count;
	uint8_t size; /* of all its attributes, or VARIABLE_SIZE */
	bool has_children, has_addresses, has_sibling;
};

struct dw_abbrevs {
	const struct dw_abbrev *at; /* by code */
	size_t count;
	const struct dw_step *steps;
};

/** The table at `offset`; after damage, as much of it as could be read. */
const struct dw_abbrevs *dw_abbrevs_at(struct dw_file *file, uint64_t offset,
                                       struct dw_format format);
