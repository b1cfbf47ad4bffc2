/* ELF symbol tables. */
#pragma once

#include "binary/binary.h"

struct symbol {
	uint64_t address, size;
	const char *name;      /* lives as long as the binary */
	const char *file;      /* for a local symbol, the FILE symbol before it; or NULL */
	uint32_t unit : 24;    /* for a local symbol, how many FILE symbols come before it */
	uint8_t other;         /* its visibility, and flags of the architecture */
	uint8_t type, binding; /* STT_ and STB_ values */
	uint16_t section;      /* SHN_UNDEF for an import */
};
typedef VEC(struct symbol) symbol_vec;

/** Appends every entry of the binary's SHT_SYMTAB or SHT_DYNSYM table, in order. */
void symbols_read(const struct binary *binary, uint32_t table_type, symbol_vec *symbols);

/** Where the dynamic symbol table is. Finding that costs far more than reading a name. */
struct dynamic_symbols {
	const struct binary *binary;
	uint64_t address;
	struct bytes names;
};

struct dynamic_symbols symbols_dynamic(const struct binary *binary);
/** The name of an entry, or NULL. */
const char *symbols_dynamic_name(struct dynamic_symbols table, uint32_t index);

static inline bool symbol_is_function(const struct symbol *symbol)
{
	return symbol->type == STT_FUNC || symbol->type == STT_GNU_IFUNC;
}

static inline uint64_t symbol_end(const struct symbol *symbol)
{
	return symbol->address + MIN(symbol->size, UINT64_MAX - symbol->address);
}

static inline size_t symbol_entry_size(const struct binary *binary)
{
	return binary->pointer_size == 4 ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
}
