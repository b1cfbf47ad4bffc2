/* Writes a copy of a binary with another symbol table. */
#pragma once

#include <stdio.h>

#include "binary/symbols.h"

/** As a symbol's section: whichever holds its address. */
#define SECTION_BY_ADDRESS SHN_HIRESERVE

/**
 * `symbols` lack the null entry; the local ones are moved first. The new tables follow the old
 * contents, of which only the section headers, and the ELF header's account of them, change.
 * Relocations that refer to the old table and are not loaded become inactive sections.
 */
MUST_USE struct error *binary_write_with_symbols(const struct binary *binary,
                                                 const symbol_vec *symbols, FILE *out);
