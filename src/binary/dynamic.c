#include "binary/dynamic.h"

#include "binary/symbols.h"

static struct cursor cursor_at(const struct binary *binary, uint64_t address)
{
	return binary_cursor(binary, address ? binary_bytes_at(binary, (struct elf_addr){address})
	                                     : (struct bytes){0});
}

uint64_t dynamic_value(const struct binary *binary, uint64_t tag)
{
	const struct segment *segment = binary_segment(binary, PT_DYNAMIC);
	struct cursor in = cursor_at(binary, segment ? segment->address : 0);
	for (uint64_t found; (found = cursor_uint(&in, binary->pointer_size)) != DT_NULL;) {
		uint64_t value = cursor_uint(&in, binary->pointer_size);
		if (found == tag)
			return value;
	}
	return 0;
}

struct bytes dynamic_bytes(const struct binary *binary, uint64_t address_tag, uint64_t size_tag)
{
	struct cursor in = cursor_at(binary, dynamic_value(binary, address_tag));
	return cursor_bytes(&in, dynamic_value(binary, size_tag));
}

/* The table's length is stated nowhere: it ends with the last chain of the hash table. */
static uint64_t count_by_gnu_hash(const struct binary *binary)
{
	struct cursor in = cursor_at(binary, dynamic_value(binary, DT_GNU_HASH));
	uint64_t buckets = cursor_u32(&in), first = cursor_u32(&in), filter_words = cursor_u32(&in);
	cursor_skip(&in, sizeof(uint32_t) + filter_words * binary->pointer_size);
	uint64_t last = 0;
	for (; buckets && !in.failed; buckets--) {
		uint32_t chain = cursor_u32(&in);
		last = MAX(last, chain);
	}
	if (last < first)
		return first;
	cursor_skip(&in, (last - first) * sizeof(uint32_t));
	while (!(cursor_u32(&in) & 1) && !in.failed)
		last++;
	return in.failed ? 0 : last + 1;
}

struct bytes dynamic_symbol_table(const struct binary *binary)
{
	struct cursor hash = cursor_at(binary, dynamic_value(binary, DT_HASH));
	cursor_skip(&hash, sizeof(uint32_t));
	uint64_t count = hash.failed ? count_by_gnu_hash(binary) : cursor_u32(&hash);
	struct cursor in = cursor_at(binary, dynamic_value(binary, DT_SYMTAB));
	return cursor_bytes(&in, count * symbol_entry_size(binary));
}

struct visitor {
	void (*visit)(const struct relocation *relocation, void *context);
	void *context;
};

static void visit_table(const struct binary *binary, struct bytes table, bool has_addends,
                        struct visitor visitor)
{
	size_t word = binary->pointer_size;
	struct cursor in = binary_cursor(binary, table);
	while (cursor_left(&in) >= word * (2 + has_addends)) {
		struct relocation relocation = {.place = cursor_uint(&in, word)};
		uint64_t info = cursor_uint(&in, word);
		relocation.type = word == 4 ? ELF32_R_TYPE(info) : ELF64_R_TYPE(info);
		relocation.symbol = word == 4 ? ELF32_R_SYM(info) : ELF64_R_SYM(info);
		relocation.addend = has_addends ? cursor_uint(&in, word)
		                                : binary_pointer_at(binary, relocation.place);
		visitor.visit(&relocation, visitor.context);
	}
}

void relocations_each(const struct binary *binary,
                      void (*visit)(const struct relocation *relocation, void *context),
                      void *context)
{
	struct visitor visitor = {visit, context};
	if (binary_segment(binary, PT_DYNAMIC)) {
		visit_table(binary, dynamic_bytes(binary, DT_RELA, DT_RELASZ), true, visitor);
		visit_table(binary, dynamic_bytes(binary, DT_REL, DT_RELSZ), false, visitor);
		visit_table(binary, dynamic_bytes(binary, DT_JMPREL, DT_PLTRELSZ),
		            dynamic_value(binary, DT_PLTREL) == DT_RELA, visitor);
		return;
	}
	/* A static program applies its own, for ifuncs. */
	vec_each (section, &binary->sections)
		if ((section->type == SHT_RELA || section->type == SHT_REL) &&
		    (section->flags & SHF_ALLOC))
			visit_table(binary, section->bytes, section->type == SHT_RELA, visitor);
}
