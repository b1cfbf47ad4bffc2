/* Split DWARF: units whose entries are in .dwo files, or in a .dwp package of them. */
#pragma once

#include "binary/dwarf/unit.h"

/** The unit with the entries: a skeleton's split unit if it can be found, or else `unit` itself. */
struct dw_unit *dw_full_unit(struct dw_unit *unit);
