#include "binary/go_module.h"

#include "binary/dynamic.h"

/* Places in moduledata, in pointers. Go 1.20 put two more before the last. */
enum { FIELD_NAMES = 1, FIELD_TEXT = 22, FIELD_DATA_1_18 = 38, FIELD_DATA_1_20 = 40, FIELDS };
enum { HEADER_NAMES_FIELD = 3, HEADER_FIXED_SIZE = 8 };

/* Some linkers leave a pointer's place empty, and its value in a relocation. */
struct search {
	const struct binary *binary;
	uint64_t header, module; /* moduledata starts with a pointer to the header */
	uint64_t fields[FIELDS];
};

static void note_module(const struct relocation *relocation, void *context)
{
	struct search *search = context;
	if (!relocation->symbol && relocation->addend == search->header)
		search->module = relocation->place;
}

static void note_field(const struct relocation *relocation, void *context)
{
	struct search *search = context;
	uint64_t field = (relocation->place - search->module) / search->binary->pointer_size;
	if (field < FIELDS && !relocation->symbol)
		search->fields[field] = relocation->addend;
}

static void find_module(struct search *search)
{
	const struct binary *binary = search->binary;
	relocations_each(binary, note_module, search);
	vec_each (segment, &binary->segments) {
		if (segment->type != PT_LOAD || !(segment->flags & PF_W))
			continue;
		uint64_t start = segment->address + -segment->address % binary->pointer_size;
		struct cursor in =
		        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){start}));
		while (!search->module && cursor_left(&in))
			if (cursor_uint(&in, binary->pointer_size) == search->header)
				search->module = start + in.position - binary->pointer_size;
	}
}

static bool read_module(const struct binary *binary, uint64_t header, uint32_t magic,
                        struct go_module *ret)
{
	size_t word = binary->pointer_size;
	struct search search = {binary, header};
	find_module(&search);
	for (size_t i = 0; i < FIELDS; i++)
		search.fields[i] = binary_pointer_at(binary, search.module + i * word);
	relocations_each(binary, note_field, &search);
	*ret = (struct go_module){
	        header, search.fields[FIELD_TEXT],
	        search.fields[magic == GO_MAGIC_1_18 ? FIELD_DATA_1_18 : FIELD_DATA_1_20]};
	uint64_t names = header + HEADER_FIXED_SIZE + HEADER_NAMES_FIELD * word;
	return search.fields[FIELD_NAMES] == header + binary_pointer_at(binary, names);
}

/* A header starts with its magic, two zeros, the least size of an instruction, and a pointer's. */
static bool search_bytes(const struct binary *binary, uint64_t address, unsigned *tries,
                         struct go_module *ret)
{
	uint64_t start = address + -address % sizeof(uint32_t);
	struct cursor in = binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){start}));
	while (*tries && cursor_left(&in)) {
		uint64_t header = start + in.position;
		uint32_t magic = cursor_u32(&in);
		if (magic != GO_MAGIC_1_18 && magic != GO_MAGIC_1_20)
			continue;
		struct cursor rest = in;
		if (cursor_u16(&rest) || !cursor_u8(&rest) ||
		    cursor_u8(&rest) != binary->pointer_size)
			continue;
		--*tries;
		if (read_module(binary, header, magic, ret))
			return true;
	}
	return false;
}

bool go_module_find(const struct binary *binary, struct go_module *ret)
{
	/* A program may embed other Go programs, and each try reads all of its data. */
	unsigned tries = 16;
	const struct section *own = binary_section(binary, ".gopclntab");
	if (own)
		return search_bytes(binary, own->address, &tries, ret);
	vec_each (segment, &binary->segments)
		if (segment->type == PT_LOAD && search_bytes(binary, segment->address, &tries, ret))
			return true;
	return false;
}
