/* What the loader reads: the dynamic section and relocations. Neither needs section headers. */
#pragma once

#include "binary/binary.h"

/** The value of the first entry with that DT_ tag, or 0. */
uint64_t dynamic_value(const struct binary *binary, uint64_t tag);
/** The bytes that a tag with an address and a tag with a size describe; empty if they are absent.
 */
struct bytes dynamic_bytes(const struct binary *binary, uint64_t address_tag, uint64_t size_tag);
/** The entries of the dynamic symbol table. */
struct bytes dynamic_symbol_table(const struct binary *binary);

struct relocation {
	uint64_t place;
	uint64_t addend; /* from the place itself, where the entry has none */
	uint32_t type;
	uint32_t symbol; /* an index in the dynamic symbol table; 0 for none */
};

/** Visits the relocations that are applied when the binary is loaded. */
void relocations_each(const struct binary *binary,
                      void (*visit)(const struct relocation *relocation, void *context),
                      void *context);
