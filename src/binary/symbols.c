#include "binary/symbols.h"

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
	cursor_skip(in, 1);
	symbol.section = cursor_u16(in);
	if (binary->pointer_size == 8) {
		symbol.address = cursor_u64(in);
		symbol.size = cursor_u64(in);
	}
	return symbol;
}

void symbols_read(const struct binary *binary, uint32_t table_type, symbol_vec *symbols)
{
	size_t entry_size = binary->pointer_size == 4 ? sizeof(Elf32_Sym) : sizeof(Elf64_Sym);
	vec_each (table, &binary->sections) {
		if (table->type != table_type || table->link >= binary->sections.count)
			continue;
		struct cursor in = binary_cursor(binary, table->bytes);
		vec_reserve(symbols, cursor_left(&in) / entry_size);
		const char *file = NULL;
		while (cursor_left(&in) >= entry_size) {
			struct symbol symbol =
			        read_symbol(binary, &in, binary->sections.at[table->link].bytes);
			if (symbol.type == STT_FILE)
				file = *symbol.name ? symbol.name : NULL;
			else if (symbol.binding == STB_LOCAL)
				symbol.file = file;
			vec_push(symbols, symbol);
		}
		return;
	}
}
