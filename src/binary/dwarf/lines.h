/* Line tables. */
#pragma once

#include "binary/debuginfo.h"
#include "binary/dwarf/unit.h"

/** A frame with only its file filled in: the unit's file with that number, if there is one. */
struct source_frame dw_lines_file(struct dw_unit *unit, struct dw_value number);
/** Gives a frame with only its file and line. False if the unit's table has no row for it. */
bool dw_lines_find(struct dw_unit *unit, uint64_t address, struct source_frame *ret);
/** The addresses that the unit's table covers. */
struct dw_spans dw_lines_extent(struct dw_unit *unit);
