/* ELF symbol tables. */
#pragma once

#include "binary/binary.h"

struct symbol {
	uint64_t address, size;
	const char *name;      /* lives as long as the binary */
	const char *file;      /* for a local symbol, the FILE symbol before it; or NULL */
	uint8_t type, binding; /* STT_ and STB_ values */
	uint16_t section;      /* SHN_UNDEF for an import */
};
typedef VEC(struct symbol) symbol_vec;

/** Appends every entry of the binary's SHT_SYMTAB or SHT_DYNSYM table, in order. */
void symbols_read(const struct binary *binary, uint32_t table_type, symbol_vec *symbols);
