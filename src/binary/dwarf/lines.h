/* Line tables. */
#pragma once

#include "binary/dwarf/unit.h"

/** The path of the unit's file with that number, or NULL. */
const char *dw_lines_file(struct dw_unit *unit, uint64_t number);
/** False if the unit's table has no row for `address`. */
bool dw_lines_find(struct dw_unit *unit, uint64_t address, const char **file, uint32_t *line);
/** The addresses that the unit's table covers. */
struct dw_spans dw_lines_extent(struct dw_unit *unit);
