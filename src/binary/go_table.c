#include "binary/go_table.h"

#include "base/limits.h"
#include "binary/go_module.h"

/* Offsets in a function's record. */
enum { AT_NAME = 4, AT_STACK = 16, AT_FILE = 20, AT_LINE = 24, AT_TABLE_COUNT = 28, AT_UNIT = 32 };
enum { FLAG_TOP_FRAME = 1, FLAG_WRITES_SP = 2 };
/* Which of a function's tables gives the inlined call at an address, and which data lists them. */
enum { TABLE_INLINED = 2, DATA_INLINED = 3 };

/* What differs between versions. A start line at offset 0 is absent. */
struct version {
	uint8_t start_line, flags, data_count, tables;            /* in a function's record */
	uint8_t call_name, call_site, call_start_line, call_size; /* in an inlined call's */
};

static const struct version version_1_18 = {0, 37, 39, 40, 12, 16, 0, 20};
static const struct version version_1_20 = {36, 41, 43, 44, 4, 8, 12, 16};

struct go_table {
	const struct binary *binary;
	const struct version *version;
	struct go_module module;
	uint8_t instruction_unit;
	size_t count;
	struct bytes names, units, files, values, functions;
	VEC(struct source_frame) frames;
};

bool go_is_present(const struct binary *binary)
{
	static const char note[] = "\4\0\0\0Go\0"; /* the type and the name of its build id's */
	struct bytes file = binary->contents.bytes;
	return binary_section(binary, ".go.buildinfo") || binary_section(binary, ".gopclntab") ||
	       (!binary->sections.count &&
	        memmem(file.at, MIN(file.size, 4096), note, sizeof(note)));
}

struct go_table *go_table_create(const struct binary *binary)
{
	struct go_module module;
	if (!go_is_present(binary) || !go_module_find(binary, &module))
		return NULL;
	struct go_table *table = NEW(struct go_table);
	*table = (struct go_table){.binary = binary, .module = module};
	struct cursor in =
	        binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){module.header}));
	table->version = cursor_u32(&in) == GO_MAGIC_1_18 ? &version_1_18 : &version_1_20;
	cursor_skip(&in, 2);
	table->instruction_unit = cursor_u8(&in);
	size_t word = cursor_u8(&in);
	uint64_t count = cursor_uint(&in, word);
	cursor_skip(&in, 2 * word);
	struct bytes *parts[] = {&table->names, &table->units, &table->files, &table->values,
	                         &table->functions};
	for (size_t i = 0; i < COUNT_OF(parts); i++)
		*parts[i] = binary_bytes_at(
		        binary, (struct elf_addr){module.header + cursor_uint(&in, word)});
	table->count = MIN(count, table->functions.size / (2 * sizeof(uint32_t)));
	return table;
}

void go_table_destroy(struct go_table *table)
{
	if (table)
		vec_deinit(&table->frames);
	free(table);
}

static struct cursor cursor_at(const struct go_table *table, struct bytes bytes, uint64_t offset)
{
	struct cursor in = binary_cursor(table->binary, bytes);
	cursor_seek(&in, offset);
	return in;
}

static uint32_t u32_at(const struct go_table *table, struct bytes bytes, uint64_t offset)
{
	struct cursor in = cursor_at(table, bytes, offset);
	return cursor_u32(&in);
}

static const char *text_at(const struct go_table *table, struct bytes bytes, uint64_t offset)
{
	struct cursor in = cursor_at(table, bytes, offset);
	const char *text = cursor_string(&in);
	return *text ? text : NULL;
}

/* The list has an entry and the offset of a record for each function, and then the last's end. */
static uint64_t entry_of(const struct go_table *table, size_t index)
{
	return table->module.text + u32_at(table, table->functions, 2 * index * sizeof(uint32_t));
}

size_t go_table_count(const struct go_table *table)
{
	return table->count;
}

bool go_table_function(const struct go_table *table, size_t index, struct go_function *ret)
{
	uint32_t offset = u32_at(table, table->functions, (2 * index + 1) * sizeof(uint32_t));
	struct cursor in = cursor_at(table, table->functions, offset);
	struct bytes record = cursor_bytes(&in, cursor_left(&in));
	if (index >= table->count || !record.at || record.size < table->version->tables)
		return false;
	*ret = (struct go_function){
	        .entry = entry_of(table, index),
	        .name = text_at(table, table->names, u32_at(table, record, AT_NAME)),
	        .is_root = record.at[table->version->flags] & FLAG_TOP_FRAME,
	        .sets_stack = record.at[table->version->flags] & FLAG_WRITES_SP,
	        .record = record,
	};
	return ret->name;
}

bool go_table_find(const struct go_table *table, struct elf_addr address, struct go_function *ret)
{
	size_t low = 0, high = table->count + 1;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (entry_of(table, middle) <= address.value)
			low = middle + 1;
		else
			high = middle;
	}
	return low && go_table_function(table, low - 1, ret);
}

struct run {
	int32_t value; /* -1 if the address is past the table's end */
	uint64_t end;
};

/* A table of values is pairs of differences: of the value, zigzag-encoded, and of the address. */
static struct run run_at(const struct go_table *table, const struct go_function *function,
                         uint64_t field, uint64_t address)
{
	uint32_t offset = u32_at(table, function->record, field), value = UINT32_MAX;
	struct cursor in = cursor_at(table, table->values, offset);
	uint64_t end = function->entry;
	for (bool first = true; offset; first = false) {
		uint32_t change = cursor_uleb(&in);
		if (in.failed || (!change && !first))
			break;
		value += -(change & 1) ^ (change >> 1);
		end += cursor_uleb(&in) * table->instruction_unit;
		if (address < end)
			return (struct run){(int32_t)value, end};
	}
	return (struct run){-1, end};
}

uint64_t go_function_end(const struct go_table *table, const struct go_function *function)
{
	return run_at(table, function, AT_STACK, UINT64_MAX).end;
}

int32_t go_frame_size(const struct go_table *table, const struct go_function *function,
                      struct elf_addr address)
{
	return run_at(table, function, AT_STACK, address.value).value;
}

static const char *file_at(const struct go_table *table, const struct go_function *function,
                           uint64_t address)
{
	int32_t file = run_at(table, function, AT_FILE, address).value;
	uint64_t index = (uint64_t)u32_at(table, function->record, AT_UNIT) + file;
	return file < 0 ? NULL
	                : text_at(table, table->files,
	                          u32_at(table, table->units, index * sizeof(uint32_t)));
}

/* The record of the innermost call that was inlined at `address`; empty if there is none. */
static struct bytes inlined_call(const struct go_table *table, const struct go_function *function,
                                 uint64_t address)
{
	const struct version *version = table->version;
	uint64_t tables = u32_at(table, function->record, AT_TABLE_COUNT);
	if (tables <= TABLE_INLINED || function->record.at[version->data_count] <= DATA_INLINED)
		return (struct bytes){0};
	uint64_t field = version->tables + TABLE_INLINED * sizeof(uint32_t);
	int32_t index = run_at(table, function, field, address).value;
	uint32_t tree = u32_at(table, function->record,
	                       version->tables + (tables + DATA_INLINED) * sizeof(uint32_t));
	if (index < 0 || tree == UINT32_MAX)
		return (struct bytes){0};
	uint64_t call = table->module.function_data + tree + (uint64_t)index * version->call_size;
	return binary_bytes_at(table->binary, (struct elf_addr){call});
}

static void add_frame(struct go_table *table, const struct go_function *function, uint64_t address,
                      const char *name, uint32_t start_line)
{
	int32_t line = run_at(table, function, AT_LINE, address).value;
	const char *file = file_at(table, function, address);
	vec_push(&table->frames, {.name = name,
	                          .file = file,
	                          .declared_file = file,
	                          .line = MAX(line, 0),
	                          .declared_line = start_line});
}

size_t go_table_frames(struct go_table *table, struct elf_addr address,
                       const struct source_frame **ret)
{
	const struct version *version = table->version;
	struct go_function function;
	if (!go_table_find(table, address, &function))
		return 0;
	table->frames.count = 0;
	uint64_t at = address.value;
	for (struct bytes call; table->frames.count + 1 < INLINE_DEPTH_LIMIT &&
	                        (call = inlined_call(table, &function, at)).size;) {
		add_frame(table, &function, at,
		          text_at(table, table->names, u32_at(table, call, version->call_name)),
		          version->call_start_line ? u32_at(table, call, version->call_start_line)
		                                   : 0);
		at = function.entry + u32_at(table, call, version->call_site);
	}
	add_frame(table, &function, at, function.name,
	          version->start_line ? u32_at(table, function.record, version->start_line) : 0);
	*ret = table->frames.at;
	return table->frames.count;
}
