#include "binary/frames.h"

#include <dwarf.h>

#include "base/sorted.h"

enum { SEARCH_ENTRY_SIZE = 8, SEARCH_ENCODING = DW_EH_PE_datarel | DW_EH_PE_sdata4 };

struct indexed_fde {
	uint64_t start;
	size_t position;
};

struct frame_table {
	const struct binary *binary;
	enum frame_source source;
	struct section_data data;
	uint64_t address; /* of the data */

	struct bytes search_table; /* from .eh_frame_hdr; where it is absent, `index` is built */
	uint64_t header_address;
	VEC(struct indexed_fde) index;

	size_t cie_position; /* of `cie`, the last one read */
	struct cie cie;
};

/* `base` is the address of the cursor's first byte. */
static uint64_t read_pointer(const struct binary *binary, struct cursor *in, uint8_t encoding,
                             uint64_t base)
{
	uint64_t value = (encoding & 0x70) == DW_EH_PE_pcrel ? base + in->position : 0;
	switch (encoding & 0x0f) {
	case DW_EH_PE_absptr:
		value += cursor_uint(in, binary->pointer_size);
		break;
	case DW_EH_PE_uleb128:
	case DW_EH_PE_sleb128:
		value += cursor_leb(in, encoding & DW_EH_PE_signed);
		break;
	case DW_EH_PE_udata2:
		value += cursor_u16(in);
		break;
	case DW_EH_PE_sdata2:
		value += (int16_t)cursor_u16(in);
		break;
	case DW_EH_PE_udata4:
		value += cursor_u32(in);
		break;
	case DW_EH_PE_sdata4:
		value += (int32_t)cursor_u32(in);
		break;
	case DW_EH_PE_udata8:
	case DW_EH_PE_sdata8:
		value += cursor_u64(in);
		break;
	default:
		cursor_fail(in);
	}
	return binary->pointer_size == 4 ? (uint32_t)value : value;
}

static uint64_t read_table_pointer(const struct frame_table *table, struct cursor *in,
                                   uint8_t encoding)
{
	uint64_t base = table->address + ((uintptr_t)in->start - (uintptr_t)table->data.bytes.at);
	return read_pointer(table->binary, in, encoding, base);
}

uint64_t frame_table_read_address(const struct frame_table *table, const struct fde *fde,
                                  struct cursor *in)
{
	return read_table_pointer(table, in, fde->cie.pointer_encoding);
}

/* The program header leads to .eh_frame even where section headers are gone. */
static void read_header(struct frame_table *table)
{
	const struct binary *binary = table->binary;
	const struct segment *header = binary_segment(binary, PT_GNU_EH_FRAME);
	if (!header)
		return;
	struct cursor in =
	        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){header->address}));
	uint8_t version = cursor_u8(&in), start_encoding = cursor_u8(&in);
	uint8_t count_encoding = cursor_u8(&in), entry_encoding = cursor_u8(&in);
	uint64_t start = read_pointer(binary, &in, start_encoding, header->address);
	if (version != 1 || in.failed)
		return;
	if (!table->data.bytes.size) {
		table->address = start;
		table->data.bytes = binary_bytes_at(binary, (struct elf_addr){start});
	}
	uint64_t count = read_pointer(binary, &in, count_encoding, header->address);
	if (entry_encoding == SEARCH_ENCODING && count <= cursor_left(&in) / SEARCH_ENTRY_SIZE) {
		table->search_table = cursor_bytes(&in, count * SEARCH_ENTRY_SIZE);
		table->header_address = header->address;
	}
}

struct frame_table *frame_table_create(const struct binary *binary, enum frame_source source)
{
	AUTO(frame_table_destroy) struct frame_table *table = NEW(struct frame_table);
	table->binary = binary;
	table->source = source;
	table->cie_position = SIZE_MAX;
	if (source == FRAMES_DEBUG) {
		/* A table that cannot be read is as good as none: stacks through it are marked cut.
		 */
		error_destroy(section_data_load(binary, ".debug_frame", &table->data));
	} else {
		const struct section *section = binary_section(binary, ".eh_frame");
		if (section) {
			table->data.bytes = section->bytes;
			table->address = section->address;
		}
		read_header(table);
	}
	return table->data.bytes.size ? TAKE(table) : NULL;
}

void frame_table_destroy(struct frame_table *table)
{
	section_data_deinit(&table->data);
	vec_deinit(&table->index);
	free(table);
}

struct entry {
	struct cursor body; /* placed after the id */
	bool is_cie;
	uint64_t cie_position;
	size_t next;
};

static bool read_entry(const struct frame_table *table, uint64_t position, struct entry *ret)
{
	struct cursor in = binary_cursor(table->binary, table->data.bytes);
	cursor_seek(&in, position);
	uint64_t length = cursor_u32(&in);
	bool wide = length == UINT32_MAX;
	if (wide)
		length = cursor_u64(&in);
	size_t id_position = in.position;
	ret->body = cursor_part(&in, length);
	ret->next = in.position;
	if (table->source == FRAMES_EH) {
		uint32_t id = cursor_u32(&ret->body);
		ret->is_cie = id == 0;
		ret->cie_position = id_position - id;
	} else {
		ret->cie_position = cursor_uint(&ret->body, wide ? 8 : 4);
		ret->is_cie = ret->cie_position == (wide ? UINT64_MAX : UINT32_MAX);
	}
	/* An empty entry ends .eh_frame, but linkers also leave such entries between others. */
	ret->is_cie |= length == 0;
	return !in.failed && (length || table->source == FRAMES_DEBUG ||
	                      binary_section(table->binary, ".eh_frame"));
}

static void read_augmentation(const struct frame_table *table, const char *letters,
                              struct cursor data, struct cie *cie)
{
	for (; *letters; letters++) {
		if (*letters == 'R')
			cie->pointer_encoding = cursor_u8(&data);
		else if (*letters == 'S')
			cie->signal_frame = true;
		else if (*letters == 'L')
			cie->handlers_encoding = cursor_u8(&data);
		else if (*letters == 'P')
			read_table_pointer(table, &data, cursor_u8(&data));
	}
}

static bool load_cie(struct frame_table *table, uint64_t position)
{
	if (position == table->cie_position)
		return position != SIZE_MAX;
	struct entry entry;
	if (!read_entry(table, position, &entry) || !entry.is_cie)
		return false;
	struct cursor *in = &entry.body;
	uint8_t version = cursor_u8(in);
	const char *augmentation = cursor_string(in);
	if (version >= 4)
		cursor_skip(in, 2); /* the sizes of an address and of a segment selector */
	struct cie cie = {.has_augmentation_data = augmentation[0] == 'z',
	                  .handlers_encoding = DW_EH_PE_omit};
	cie.code_alignment = cursor_uleb(in);
	cie.data_alignment = cursor_sleb(in);
	cie.return_register = version == 1 ? cursor_u8(in) : cursor_uleb(in);
	struct cursor data = cursor_part(in, cie.has_augmentation_data ? cursor_uleb(in) : 0);
	read_augmentation(table, augmentation, data, &cie);
	cie.instructions = cursor_bytes(in, cursor_left(in));
	if (in->failed)
		return false;
	table->cie = cie;
	table->cie_position = position;
	return true;
}

static bool read_fde(struct frame_table *table, struct entry *entry, struct fde *ret)
{
	if (entry->is_cie || !load_cie(table, entry->cie_position))
		return false;
	struct cursor *in = &entry->body;
	ret->cie = table->cie;
	ret->start = read_table_pointer(table, in, ret->cie.pointer_encoding);
	ret->end = ret->start + read_table_pointer(table, in, ret->cie.pointer_encoding & 0x0f);
	ret->augmentation = cursor_bytes(in, ret->cie.has_augmentation_data ? cursor_uleb(in) : 0);
	ret->instructions = cursor_bytes(in, cursor_left(in));
	return !in->failed && ret->end > ret->start;
}

/* Linkers leave the entries of discarded functions at address 0, outside the code. */
static bool next_fde(struct frame_table *table, size_t *position, size_t *found_at, struct fde *ret)
{
	for (struct entry entry; read_entry(table, *position, &entry);) {
		*found_at = *position;
		*position = entry.next;
		if (read_fde(table, &entry, ret) && ret->start &&
		    vec_covering(&table->binary->code, ret->end - 1))
			return true;
	}
	return false;
}

bool frame_table_next(struct frame_table *table, size_t *position, struct fde *ret)
{
	size_t found_at;
	return next_fde(table, position, &found_at, ret);
}

static uint64_t search_header(const struct frame_table *table, uint64_t address)
{
	struct cursor in = binary_cursor(table->binary, table->search_table);
	uint64_t position = UINT64_MAX;
	for (size_t low = 0, high = in.size / SEARCH_ENTRY_SIZE; low < high;) {
		size_t middle = low + (high - low) / 2;
		cursor_seek(&in, middle * SEARCH_ENTRY_SIZE);
		if (table->header_address + (int32_t)cursor_u32(&in) <= address) {
			position =
			        table->header_address + (int32_t)cursor_u32(&in) - table->address;
			low = middle + 1;
		} else {
			high = middle;
		}
	}
	return position;
}

static uint64_t search_index(struct frame_table *table, uint64_t address)
{
	if (!table->index.at) {
		vec_reserve(&table->index, 1);
		struct fde fde;
		for (size_t position = 0, found_at; next_fde(table, &position, &found_at, &fde);)
			vec_push(&table->index, {fde.start, found_at});
		vec_sort_by(&table->index, start);
	}
	const struct indexed_fde *found = vec_floor(&table->index, start, address);
	return found ? found->position : UINT64_MAX;
}

bool frame_table_find(struct frame_table *table, struct elf_addr address, struct fde *ret)
{
	uint64_t position = table->search_table.size ? search_header(table, address.value)
	                                             : search_index(table, address.value);
	struct entry entry;
	return read_entry(table, position, &entry) && read_fde(table, &entry, ret) &&
	       address.value >= ret->start && address.value < ret->end;
}

void frame_table_landing_pads(const struct frame_table *table, const struct fde *fde, u64_vec *pads)
{
	if (fde->cie.handlers_encoding == DW_EH_PE_omit)
		return;
	const struct binary *binary = table->binary;
	struct cursor in = binary_cursor(binary, fde->augmentation);
	uint64_t address = read_table_pointer(table, &in, fde->cie.handlers_encoding);
	in = binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){address}));
	uint8_t encoding = cursor_u8(&in);
	uint64_t base = encoding == DW_EH_PE_omit ? fde->start
	                                          : read_pointer(binary, &in, encoding, address);
	if (cursor_u8(&in) != DW_EH_PE_omit)
		cursor_uleb(&in); /* where the caught types are */
	encoding = cursor_u8(&in);
	struct cursor sites = cursor_part(&in, cursor_uleb(&in));
	while (cursor_left(&sites) && !sites.failed) {
		read_pointer(binary, &sites, encoding, 0); /* the calls' start and length */
		read_pointer(binary, &sites, encoding, 0);
		uint64_t pad = read_pointer(binary, &sites, encoding, 0);
		cursor_uleb(&sites); /* the action */
		if (pad)
			vec_push(pads, base + pad);
	}
}

bool fde_starts_in_frame(const struct fde *fde)
{
	uint8_t first = fde->instructions.size ? fde->instructions.at[0] : DW_CFA_nop;
	return first == DW_CFA_def_cfa || first == DW_CFA_def_cfa_offset ||
	       first == DW_CFA_def_cfa_register || first == DW_CFA_def_cfa_expression;
}
