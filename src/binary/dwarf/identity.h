/* What a function's entry, and those that it refers to, say of the function. */
#pragma once

#include "binary/debuginfo.h"
#include "binary/dwarf/unit.h"

/**
 * Fills in the frame's names and declaration, using up `entry`, which is at `offset`. With
 * `qualify`, a C++ function that has no linkage name gets its namespaces and classes in its name.
 */
void dw_identify(struct dw_unit *unit, uint64_t offset, struct dw_entry *entry, bool qualify,
                 struct source_frame *frame);
