#include "binary/symbols.h"

#include "binary/dynamic.h"

static struct symbol read_symbol(const struct binary *binary, struct cursor *in, struct bytes names)
{
	struct symbol symbol = {0};
	struct cursor name = binary_cursor(binary, names);
	cursor_seek(&name, cursor_u32(in));
	symbol.name = cursor_string(&name);
	if (binary->pointer_size == 4) {
		symbol.address = cursor_u32(in);
		symbol.size = cursor_u32(in);
	}
	uint8_t info = cursor_u8(in);
	symbol.type = ELF64_ST_TYPE(info);
	symbol.binding = ELF64_ST_BIND(info);
	symbol.other = cursor_u8(in);
	symbol.section = cursor_u16(in);
	if (binary->pointer_size == 8) {
		symbol.address = cursor_u64(in);
		symbol.size = cursor_u64(in);
	}
	return symbol;
}

static void read_table(const struct binary *binary, struct bytes table, struct bytes names,
                       symbol_vec *symbols)
{
	struct cursor in = binary_cursor(binary, table);
	vec_reserve(symbols, cursor_left(&in) / symbol_entry_size(binary));
	const char *file = NULL;
	uint32_t unit = 0;
	while (cursor_left(&in) >= symbol_entry_size(binary)) {
		struct symbol symbol = read_symbol(binary, &in, names);
		if (symbol.type == STT_FILE) {
			file = *symbol.name ? symbol.name : NULL;
			unit++;
		} else if (symbol.binding == STB_LOCAL) {
			symbol.file = file;
			symbol.unit = unit;
		}
		vec_push(symbols, symbol);
	}
}

void symbols_read(const struct binary *binary, uint32_t table_type, symbol_vec *symbols)
{
	vec_each (table, &binary->sections) {
		if (table->type == table_type && table->link < binary->sections.count) {
			read_table(binary, table->bytes, binary->sections.at[table->link].bytes,
			           symbols);
			return;
		}
	}
	if (table_type == SHT_DYNSYM)
		read_table(binary, dynamic_symbol_table(binary),
		           dynamic_bytes(binary, DT_STRTAB, DT_STRSZ), symbols);
}

struct dynamic_symbols symbols_dynamic(const struct binary *binary)
{
	return (struct dynamic_symbols){binary, dynamic_value(binary, DT_SYMTAB),
	                                dynamic_bytes(binary, DT_STRTAB, DT_STRSZ)};
}

const char *symbols_dynamic_name(struct dynamic_symbols table, uint32_t index)
{
	struct elf_addr entry = {table.address + index * symbol_entry_size(table.binary)};
	struct cursor in = binary_cursor(table.binary, binary_bytes_at(table.binary, entry));
	const char *name = read_symbol(table.binary, &in, table.names).name;
	return *name ? name : NULL;
}
