#include "binary/rewrite.h"

#include "base/buffer.h"
#include "base/sorted.h"

/* e_entry, and two words on e_shoff, lie alike in ELF headers of both widths. */
enum { ENTRY_OFFSET = offsetof(Elf64_Ehdr, e_entry), TABLE_ALIGNMENT = 8 };

struct home {
	uint64_t start, end;
	uint16_t index;
};

struct copy {
	const struct binary *binary;
	struct buffer added; /* follows the binary's contents */
	VEC(struct section) headers;
	VEC(struct home) homes; /* the sections of code */
};

static void put(const struct copy *copy, struct buffer *out, uint64_t value, size_t size)
{
	buffer_add_uint(out, value, size, copy->binary->big_endian);
}

static void put_word(const struct copy *copy, struct buffer *out, uint64_t value)
{
	put(copy, out, value, copy->binary->pointer_size);
}

static uint32_t put_name(struct buffer *names, const char *name)
{
	if (names->count && !*name)
		return 0;
	size_t offset = names->count;
	buffer_add(names, name, strlen(name) + 1);
	return offset;
}

/* Gives the bytes' offset in the file. */
static uint64_t append(struct copy *copy, const struct buffer *bytes)
{
	size_t before = copy->binary->contents.bytes.size;
	vec_grow(&copy->added, copy->added.count + -(before + copy->added.count) % TABLE_ALIGNMENT,
	         0);
	uint64_t offset = before + copy->added.count;
	buffer_add(&copy->added, bytes->at, bytes->count);
	return offset;
}

/* Tools look for code in sections, so a binary that has lost them gets one for each segment. */
static void copy_headers(struct copy *copy)
{
	const struct binary *binary = copy->binary;
	vec_each (section, &binary->sections)
		vec_push(&copy->headers, *section);
	if (copy->headers.count)
		return;
	vec_push(&copy->headers, {.name = ""});
	vec_each (segment, &binary->segments)
		if (segment->type == PT_LOAD && (segment->flags & PF_X))
			vec_push(&copy->headers,
			         {".text", SHT_PROGBITS, .flags = SHF_ALLOC | SHF_EXECINSTR,
			          .address = segment->address, .offset = segment->offset,
			          .size = segment->file_size, .alignment = 1});
}

static void find_homes(struct copy *copy)
{
	vec_each (section, &copy->headers)
		if ((section->flags & SHF_EXECINSTR) && section->size)
			vec_push(&copy->homes, {section->address, section->address + section->size,
			                        section - copy->headers.at});
	vec_sort_by(&copy->homes, start);
}

/* The index of the section of that name and type, which is added if need be. */
static uint32_t section_named(struct copy *copy, const char *name, uint32_t type)
{
	vec_each (section, &copy->headers)
		if (section->type == type && equal(section->name, name))
			return section - copy->headers.at;
	vec_push(&copy->headers, {name, type, .alignment = 1});
	return copy->headers.count - 1;
}

static void fill_section(struct copy *copy, uint32_t index, const struct buffer *bytes)
{
	copy->headers.at[index].offset = append(copy, bytes);
	copy->headers.at[index].size = bytes->count;
}

static uint16_t section_of(const struct copy *copy, const struct symbol *symbol)
{
	bool known = copy->binary->sections.count || symbol->section == SHN_UNDEF;
	if (known && symbol->section != SECTION_BY_ADDRESS)
		return symbol->section;
	const struct home *home = vec_covering(&copy->homes, symbol->address);
	return home ? home->index : SHN_ABS;
}

static void put_symbol(const struct copy *copy, struct buffer *table, struct buffer *names,
                       const struct symbol *symbol)
{
	bool narrow = copy->binary->pointer_size == 4;
	put(copy, table, put_name(names, symbol->name), 4);
	if (narrow) {
		put_word(copy, table, symbol->address);
		put_word(copy, table, symbol->size);
	}
	put(copy, table, ELF64_ST_INFO(symbol->binding, symbol->type), 1);
	put(copy, table, symbol->other, 1);
	put(copy, table, section_of(copy, symbol), 2);
	if (!narrow) {
		put_word(copy, table, symbol->address);
		put_word(copy, table, symbol->size);
	}
}

static void add_symbols(struct copy *copy, const symbol_vec *symbols, uint32_t index)
{
	AUTO(vec_deinit) struct buffer table = {0};
	AUTO(vec_deinit) struct buffer names = {0};
	put_symbol(copy, &table, &names, &(struct symbol){.name = ""});
	vec_each (symbol, symbols)
		if (symbol->binding == STB_LOCAL)
			put_symbol(copy, &table, &names, symbol);
	size_t local_size = table.count;
	vec_each (symbol, symbols)
		if (symbol->binding != STB_LOCAL)
			put_symbol(copy, &table, &names, symbol);

	uint32_t names_index = section_named(copy, ".strtab", SHT_STRTAB);
	struct section *header = &copy->headers.at[index];
	header->link = names_index;
	header->entry_size = symbol_entry_size(copy->binary);
	header->info = local_size / header->entry_size;
	header->alignment = copy->binary->pointer_size;
	fill_section(copy, index, &table);
	fill_section(copy, names_index, &names);
}

static void retire_relocations(struct copy *copy, uint32_t symbols_index)
{
	vec_each (section, &copy->headers)
		if (section->link == symbols_index && !(section->flags & SHF_ALLOC) &&
		    (section->type == SHT_REL || section->type == SHT_RELA))
			*section = (struct section){.name = ""};
}

static void put_header(const struct copy *copy, struct buffer *table, uint32_t name,
                       const struct section *section)
{
	put(copy, table, name, 4);
	put(copy, table, section->type, 4);
	put_word(copy, table, section->flags);
	put_word(copy, table, section->address);
	put_word(copy, table, section->offset);
	put_word(copy, table, section->size);
	put(copy, table, section->link, 4);
	put(copy, table, section->info, 4);
	put_word(copy, table, section->alignment);
	put_word(copy, table, section->entry_size);
}

/* Bytes to be written over the binary's. */
struct patch {
	uint64_t offset;
	struct buffer bytes;
};

static void make_header_table(struct copy *copy, uint32_t names_index, struct buffer *table)
{
	AUTO(vec_deinit) struct buffer names = {0};
	AUTO(vec_deinit) id_vec offsets = {0};
	put_name(&names, "");
	vec_each (section, &copy->headers)
		vec_push(&offsets, put_name(&names, section->name));
	fill_section(copy, names_index, &names);
	for (size_t i = 0; i < offsets.count; i++)
		put_header(copy, table, offsets.at[i], &copy->headers.at[i]);
}

/* The ELF header is loaded, so it is left alone unless there are more sections than before. */
static void place_header_table(struct copy *copy, struct patch *patch)
{
	const struct binary *binary = copy->binary;
	uint32_t names_index = section_named(copy, ".shstrtab", SHT_STRTAB);
	AUTO(vec_deinit) struct buffer table = {0};
	make_header_table(copy, names_index, &table);

	struct cursor old = binary_cursor(binary, binary->contents.bytes);
	size_t field = ENTRY_OFFSET + 2 * binary->pointer_size;
	cursor_seek(&old, field);
	uint64_t offset = cursor_uint(&old, binary->pointer_size);
	struct bytes between = cursor_bytes(&old, 10); /* e_flags to e_phnum */
	cursor_skip(&old, 4);
	if (cursor_u16(&old) == names_index && copy->headers.count == binary->sections.count &&
	    offset <= old.size && table.count <= old.size - offset) {
		patch->offset = offset;
		buffer_add(&patch->bytes, table.at, table.count);
		return;
	}
	patch->offset = field;
	put_word(copy, &patch->bytes, append(copy, &table));
	buffer_add(&patch->bytes, between.at, between.size);
	put(copy, &patch->bytes, table.count / copy->headers.count, 2);
	put(copy, &patch->bytes, copy->headers.count, 2);
	put(copy, &patch->bytes, names_index, 2);
}

static struct error *write_copy(struct copy *copy, const symbol_vec *symbols, struct patch *patch,
                                FILE *out)
{
	copy_headers(copy);
	if (copy->headers.count + 3 >= SHN_LORESERVE)
		return error_new("it has more than %d sections", SHN_LORESERVE - 4);
	find_homes(copy);
	uint32_t symbols_index = section_named(copy, ".symtab", SHT_SYMTAB);
	retire_relocations(copy, symbols_index);
	add_symbols(copy, symbols, symbols_index);
	place_header_table(copy, patch);

	struct bytes old = copy->binary->contents.bytes;
	if (copy->binary->pointer_size == 4 && old.size + copy->added.count > UINT32_MAX)
		return error_new("the copy would be too large for a 32-bit ELF file");
	size_t rest = patch->offset + patch->bytes.count;
	fwrite(old.at, 1, patch->offset, out);
	fwrite(patch->bytes.at, 1, patch->bytes.count, out);
	fwrite(old.at + rest, 1, old.size - rest, out);
	fwrite(copy->added.at, 1, copy->added.count, out);
	return NULL;
}

struct error *binary_write_with_symbols(const struct binary *binary, const symbol_vec *symbols,
                                        FILE *out)
{
	struct copy copy = {binary};
	struct patch patch = {0};
	struct error *error = write_copy(&copy, symbols, &patch, out);
	vec_deinit(&patch.bytes);
	vec_deinit(&copy.added);
	vec_deinit(&copy.headers);
	vec_deinit(&copy.homes);
	return error_wrap(error, "cannot copy %s", binary->path);
}
