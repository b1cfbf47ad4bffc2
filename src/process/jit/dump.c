/* The format is that of jitdump-specification.txt, in the documentation of Linux's perf. */
#include "base/cursor.h"
#include "base/map.h"
#include "base/text.h"
#include "process/jit/readers.h"

#define MAGIC UINT32_C(0x4a695444)

enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };
enum { FILE_HEADER_SIZE = 40, RECORD_HEADER_SIZE = 16, FLAG_PROCESSOR_CLOCK = 1 };
enum { ELF_HEADER_SIZE = 64 };

struct dump {
	struct jit_table *table;
	struct map codes_by_index;
	/* Lines come before their code, and other threads' records may lie between. */
	struct map lines_by_address;
	VEC(struct cursor) lines;
};

/* V8 ends a function's name with " PATH:LINE:COLUMN". */
static struct bytes script_in(const char *name)
{
	const char *path = strchr(name, ' '), *end = strrchr(name, ':');
	end = path && end > path ? memrchr(path, ':', end - path) : NULL;
	return end ? (struct bytes){(const uint8_t *)path + 1, end - path - 1} : (struct bytes){0};
}

/* Node.js 20 writes a path from memory that it has freed: the length is right, but not the text. */
static bool holds_ruined(struct cursor in, struct bytes script)
{
	struct bytes text = cursor_bytes(&in, script.size);
	return text.size && cursor_u8(&in) == 0 && !in.failed &&
	       !text_is_plain((const char *)text.at, text.size);
}

static uint32_t read_file_name(struct dump *dump, struct cursor *in, struct bytes script,
                               uint32_t previous)
{
	if (holds_ruined(*in, script)) {
		cursor_skip(in, script.size + 1);
		return intern_bytes(&dump->table->texts, (const char *)script.at, script.size);
	}
	const char *name = cursor_string(in);
	return equal(name, "\xff") ? previous : intern(&dump->table->texts, *name ? name : NULL);
}

/* Lines that do not all make sense are all left out. */
static void read_lines(struct dump *dump, struct cursor in, struct jit_code *code)
{
	struct jit_table *table = dump->table;
	struct bytes script = script_in(interned(&table->texts, code->name));
	code->first_line = table->lines.count;
	struct jit_line line = {.file = NO_ID};
	for (uint64_t left = cursor_u64(&in); left && !in.failed; left--) {
		uint64_t offset = cursor_u64(&in) - code->start;
		if (offset < line.offset || offset > code->end - code->start + ELF_HEADER_SIZE)
			cursor_fail(&in);
		line.offset = offset;
		line.line = cursor_u32(&in);
		cursor_skip(&in, sizeof(uint32_t)); /* the column */
		line.file = read_file_name(dump, &in, script, line.file);
		vec_push(&table->lines, line);
	}
	if (in.failed)
		table->lines.count = code->first_line;
	code->line_count = table->lines.count - code->first_line;
}

static void read_load(struct dump *dump, struct cursor *in, uint64_t time)
{
	struct jit_table *table = dump->table;
	cursor_skip(in, 16); /* process, thread, virtual address */
	struct jit_code code = {time, cursor_u64(in)};
	code.end = code.start + cursor_u64(in);
	uint64_t index = cursor_u64(in);
	const char *name = cursor_string(in);
	if (in->failed || code.end <= code.start || !*name)
		return;
	code.name = intern(&table->texts, name);
	uint32_t lines = map_get(&dump->lines_by_address, code.start);
	if (lines < dump->lines.count) {
		read_lines(dump, dump->lines.at[lines], &code);
		*map_slot(&dump->lines_by_address, code.start) = NO_ID;
	}
	*map_slot(&dump->codes_by_index, index) = table->codes.count;
	vec_push(&table->codes, code);
}

static void read_move(struct dump *dump, struct cursor *in, uint64_t time)
{
	cursor_skip(in, 24); /* process, thread, virtual address, old address */
	uint64_t start = cursor_u64(in), end = start + cursor_u64(in);
	uint32_t id = map_get(&dump->codes_by_index, cursor_u64(in));
	if (in->failed || id == NO_ID || end <= start)
		return;
	struct jit_code code = dump->table->codes.at[id];
	vec_push(&dump->table->codes,
	         {time, start, end, code.name, code.first_line, code.line_count});
}

/* A program that is killed, or still runs, may have written half a record: that is no damage. */
static struct error *read_records(struct dump *dump, struct cursor *in)
{
	while (cursor_left(in) >= RECORD_HEADER_SIZE) {
		size_t start = in->position;
		uint32_t kind = cursor_u32(in), size = cursor_u32(in);
		uint64_t time = cursor_u64(in);
		if (size < RECORD_HEADER_SIZE)
			return error_new("the record at byte %zu is damaged", start);
		struct cursor record = cursor_part(in, size - RECORD_HEADER_SIZE);
		if (kind == CODE_LOAD) {
			read_load(dump, &record, time);
		} else if (kind == CODE_MOVE) {
			read_move(dump, &record, time);
		} else if (kind == CODE_DEBUG_INFO) {
			*map_slot(&dump->lines_by_address, cursor_u64(&record)) = dump->lines.count;
			vec_push(&dump->lines, record);
		}
	}
	return NULL;
}

/*
 * V8 and LLVM add the size of an ELF header to the addresses of lines, to suit `perf inject`. That
 * shows when no function has a line before that offset, and some have one right there.
 */
static void remove_header_offset(struct jit_table *table)
{
	uint64_t lowest = UINT64_MAX;
	vec_each (line, &table->lines)
		lowest = MIN(lowest, line->offset);
	for (size_t i = 0; lowest == ELF_HEADER_SIZE && i < table->lines.count; i++)
		table->lines.at[i].offset -= ELF_HEADER_SIZE;
}

struct error *jit_read_dump(struct bytes file, struct jit_table *table, bool *monotonic)
{
	struct cursor in = cursor_over(file, false);
	uint32_t magic = cursor_u32(&in);
	in.big_endian = magic != MAGIC;
	cursor_skip(&in, sizeof(uint32_t)); /* the version */
	uint32_t header_size = cursor_u32(&in);
	cursor_skip(&in, 20); /* machine, padding, process, time */
	*monotonic = !(cursor_u64(&in) & FLAG_PROCESSOR_CLOCK);
	cursor_seek(&in, header_size);
	if (!file.size)
		return NULL;
	if ((magic != MAGIC && magic != __builtin_bswap32(MAGIC)) ||
	    header_size < FILE_HEADER_SIZE || in.failed)
		return error_new("it is not a jitdump file");

	struct dump dump = {table};
	struct error *error = read_records(&dump, &in);
	remove_header_offset(table);
	map_deinit(&dump.codes_by_index);
	map_deinit(&dump.lines_by_address);
	vec_deinit(&dump.lines);
	return error;
}
