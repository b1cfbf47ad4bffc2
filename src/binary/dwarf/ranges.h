/* The addresses that an entry covers. */
#pragma once

#include "binary/dwarf/unit.h"

/** Appends them in the order given, leaving out those of code that the linker discarded. */
void dw_ranges_add(const struct dw_unit *unit, const struct dw_entry *entry, uint64_t owner,
                   dw_span_vec *spans);
