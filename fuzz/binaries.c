/* An ELF file, as the code map, the DWARF reader and the unwinder each read it. */
#include "base/buffer.h"
#include "base/limits.h"
#include "codemap/table/check.h"
#include "codemap/table/repair.h"
#include "targets.h"
#include "unwind/tables.h"
#include "unwind/walk.h"

enum { PROBES = 48, STACK_WORDS = 64, STACK_ADDRESS = 0x7f0000 };

static const struct debug_search search = {.binary_path = "input"};

static struct binary *open_input(struct bytes input)
{
	struct binary *binary = NULL;
	error_destroy(binary_from_memory(input, search.binary_path, &binary));
	return binary;
}

/* Addresses spread over the code, which differ from one input to the next. */
static void pick_addresses(const struct binary *binary, u64_vec *ret)
{
	uint32_t seed = hash_bytes(binary->contents.bytes.at, binary->contents.bytes.size);
	for (size_t i = 0; binary->code.count && i < PROBES; i++) {
		struct range code = binary->code.at[i % binary->code.count];
		vec_push(ret, code.start + hash_pair(seed, i) % (code.end - code.start));
	}
}

static void touch(const char *text)
{
	if (text)
		fputs(text, fuzz_sink);
}

static void name_address(struct resolver *resolver, struct elf_addr address)
{
	struct place place = resolver_find(resolver, address);
	for (size_t i = 0; i < place.frame_count; i++)
		touch(place.frames[i].file);
	if (place.frame_count) {
		struct source_frame innermost = place.frames[0];
		touch(names_of_frame(resolver->names, &innermost, address));
	}
	if (place.function)
		touch(names_of_function(resolver->names, place.function).name);
}

void fuzz_code_map(struct bytes input)
{
	AUTO(binary_destroy) struct binary *binary = open_input(input);
	if (!binary)
		return;
	AUTO(resolver_destroy) struct resolver *resolver = resolver_create(binary, &search);
	AUTO(vec_deinit) u64_vec addresses = {0};
	pick_addresses(binary, &addresses);
	vec_each (address, &addresses)
		name_address(resolver, (struct elf_addr){*address});

	AUTO(vec_deinit) function_vec functions = {0};
	codemap_functions(resolver->map, &functions);
	vec_each (function, &functions)
		touch(names_of_function(resolver->names, *function).name);
	if (input.size % 2) {
		struct table_check check = table_check(resolver->map);
		vec_deinit(&check.defects);
	} else {
		AUTO(mended_table_deinit) struct mended_table table;
		mended_table_init(&table, resolver);
		error_destroy(binary_write_with_symbols(binary, &table.symbols, fuzz_sink));
	}
}

static void look_up(struct debuginfo *info, struct elf_addr address)
{
	const struct source_frame *frames;
	for (size_t i = debuginfo_frames(info, address, &frames); i-- > 0;) {
		touch(frames[i].name);
		touch(frames[i].linkage_name);
		touch(frames[i].file);
		touch(frames[i].declared_file);
		if (frames[i].file_md5)
			fwrite(frames[i].file_md5, MD5_SIZE, 1, fuzz_sink);
	}
	struct source_unit unit;
	if (debuginfo_unit(info, address, &unit))
		touch(unit.name);
	struct subprogram subprogram;
	if (debuginfo_subprogram(info, address, (struct elf_addr){address.value + 64}, &subprogram))
		touch(subprogram.name);
}

void fuzz_dwarf(struct bytes input)
{
	AUTO(binary_destroy) struct binary *binary = open_input(input);
	AUTO(interner_deinit) struct interner notes = {0};
	struct debuginfo *info = binary ? debuginfo_create(binary, &search, &notes) : NULL;
	if (!info)
		return;
	AUTO(vec_deinit) u64_vec addresses = {0};
	pick_addresses(binary, &addresses);
	vec_each (address, &addresses)
		look_up(info, (struct elf_addr){*address});
	debuginfo_destroy(info);
}

static struct site site_at(void *tables, uint64_t pc, enum pc_kind kind)
{
	return (struct site){unwind_tables_find(tables, &(struct elf_addr){pc}, kind)};
}

/* Walks from some addresses, over a stack that holds the others and pointers into itself. */
void fuzz_unwinding(struct bytes input)
{
	AUTO(binary_destroy) struct binary *binary = open_input(input);
	const struct register_layout *layout =
	        binary ? register_layout_for(binary->machine, binary->pointer_size) : NULL;
	if (!layout || !binary->code.count)
		return;
	AUTO(vec_deinit) u64_vec addresses = {0};
	pick_addresses(binary, &addresses);
	AUTO(vec_deinit) struct buffer stack = {0};
	for (size_t i = 0; i < STACK_WORDS; i++)
		buffer_add_uint(&stack,
		                i % 4 ? addresses.at[i % PROBES]
		                      : STACK_ADDRESS + (i + 4) * layout->word_size,
		                layout->word_size, false);

	AUTO(unwind_tables_destroy)
	struct unwind_tables *tables = unwind_tables_create(binary, &search);
	for (size_t i = 0; i < PROBES / 2; i++) {
		struct thread_memory memory = {STACK_ADDRESS, buffer_bytes(&stack)};
		struct walk walk = {layout, {addresses.at[i]}, &memory, site_at,
		                    tables, STACK_DEPTH_LIMIT};
		for (unsigned number = 0; number < REGISTER_LIMIT; number++)
			register_set(&walk.registers, number,
			             STACK_ADDRESS + i * layout->word_size);
		AUTO(vec_deinit) id_vec locations = {0};
		walk_stack(&walk, &locations);
	}
}
