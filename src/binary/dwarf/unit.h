/* Units of .debug_info, and the entries in them. */
#pragma once

#include "binary/dwarf/abbrev.h"
#include "binary/dwarf/spans.h"

struct dw_entry {
	struct dw_value attributes[ATTR_IGNORED];
};

struct dw_unit {
	struct dw_file *file;
	struct dw_format format;
	uint64_t start;
	struct cursor entries; /* at the root; positions are offsets in the section */
	const struct dw_abbrevs *abbrevs;
	uint16_t tag; /* the root's; 0 if the unit cannot be read */

	uint64_t base_address, str_offsets_base, addr_base, ranges_base;
	uint64_t dwo_id;
	struct dw_value name, comp_dir, stmt_list, dwo_name;
	uint32_t language;

	/** Holds its addresses and lines: the skeleton of a split unit, or else the unit itself. */
	struct dw_unit *skeleton;
	struct dw_unit *full;              /* kept by split.c */
	struct dw_lines *lines;            /* kept by lines.c */
	struct dw_functions *functions[2]; /* kept by scopes.c: the outer ones, and all */
};

/** The unit whose header is at `offset`. Never NULL: see `tag`. */
struct dw_unit *dw_unit_at(struct dw_file *file, uint64_t offset);
/** Makes the file's `unit_starts` reach beyond `offset`, or to the section's end. */
void dw_units_count(struct dw_file *file, uint64_t offset);

/** Reads the code that opens an entry. NULL ends a list of children; damage also fails `in`. */
static inline const struct dw_abbrev *dw_entry_begin(const struct dw_unit *unit, struct cursor *in)
{
	const struct dw_abbrevs *table = unit->abbrevs;
	uint64_t code = cursor_uleb(in);
	if (!code)
		return NULL;
	if (code <= table->count && table->at[code - 1].code == code)
		return &table->at[code - 1];
	const struct dw_abbrev *abbrev = vec_floor(table, code, code);
	if (abbrev && abbrev->code == code)
		return abbrev;
	cursor_fail(in);
	return NULL;
}

static inline void dw_entry_skip(const struct dw_unit *unit, struct cursor *in,
                                 const struct dw_abbrev *abbrev)
{
	if (abbrev->size != VARIABLE_SIZE) {
		cursor_skip(in, abbrev->size);
		return;
	}
	const struct dw_step *step = &unit->abbrevs->steps[abbrev->first_step];
	for (size_t left = abbrev->step_count; left; left--, step++) {
		if (step->size != VARIABLE_SIZE)
			cursor_skip(in, step->size);
		else
			dw_form_read(in, unit->format, step->form);
	}
}

void dw_entry_read(const struct dw_unit *unit, struct cursor *in, const struct dw_abbrev *abbrev,
                   struct dw_entry *ret);
/** Moves past the children of the entry just read, if it says where they end. */
bool dw_skip_children(const struct dw_unit *unit, struct cursor *in, const struct dw_entry *entry);
/** Reads the entry at an offset in the section, and gives its tag; 0 if there is none. */
uint16_t dw_entry_at(const struct dw_unit *unit, uint64_t offset, struct dw_entry *ret);

/** NULL if the value is absent, empty or not a string. */
const char *dw_string(const struct dw_unit *unit, struct dw_value value);
/** False if the value is not an address. */
bool dw_address(const struct dw_unit *unit, struct dw_value value, uint64_t *ret);
/** The unit that a reference leads to, with the entry's offset in *ret; or NULL. */
struct dw_unit *dw_reference(struct dw_unit *unit, struct dw_value value, uint64_t *ret);
