/* A whole map, laid out for comparison with a symbol table. */
#pragma once

#include "codemap/survey.h"

/** Every range of every function, in order of address. A range starts at each entry. */
void layout_ranges(struct codemap *map, claim_vec *ranges);
/** Whether a symbol at the start of a function, or one such as `f.cold`, names `function`. */
bool layout_names(const claim_vec *ranges, const struct symbol *symbol,
                  const struct function *function);
/** Appends the binary's own symbol table; its dynamic one if it has been stripped. */
void layout_read_table(const struct binary *binary, symbol_vec *symbols);
