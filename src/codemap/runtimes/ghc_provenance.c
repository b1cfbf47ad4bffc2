/* Each module has one IpeBufferListNode (rts/IPE.h), whose first word is 0 until it is registered.
 */
#include "codemap/runtimes/ghc_provenance.h"

#include <ctype.h>

#include "base/sorted.h"

enum { WORD = 8, COUNT_LIMIT = 1 << 24 };

static struct cursor cursor_at(const struct binary *binary, uint64_t address)
{
	return binary_cursor(binary, binary_bytes_at(binary, (struct elf_addr){address}));
}

static const char *read_text(struct cursor *in, struct cursor texts)
{
	cursor_seek(&texts, cursor_u32(in));
	return cursor_string(&texts);
}

/* Both layouts start a row with the table's name, two texts on its type, and the binding. */
static struct ghc_provenance read_row(struct cursor *in, struct cursor texts, uint64_t entry)
{
	struct ghc_provenance row = {entry, read_text(in, texts)};
	cursor_skip(in, 2 * sizeof(uint32_t));
	row.binding = read_text(in, texts);
	return row;
}

static bool add_row(struct ghc_provenance row, ghc_provenance_vec *rows)
{
	if (!ends_with(row.table, "_info") || !isupper(*row.module))
		return false;
	vec_push(rows, row);
	return true;
}

/* The rows follow the node. */
static void read_9_6(const struct binary *binary, struct cursor in, uint64_t texts_at,
                     uint64_t count, ghc_provenance_vec *rows)
{
	struct cursor texts = cursor_at(binary, texts_at);
	for (bool good = texts.size; good && count-- > 0;) {
		uint64_t entry = cursor_u64(&in);
		struct ghc_provenance row = read_row(&in, texts, entry);
		row.module = read_text(&in, texts);
		cursor_skip(&in, 3 * sizeof(uint32_t));
		good = !in.failed && add_row(row, rows);
	}
}

/* The node points to the entries and the rows, and names the module once. */
static void read_9_10(const struct binary *binary, struct cursor in, uint64_t count,
                      ghc_provenance_vec *rows)
{
	enum { ROW_SIZE = 6 * sizeof(uint32_t) };
	uint64_t entries_at = cursor_u64(&in), rows_at = cursor_u64(&in);
	if (cursor_u64(&in) != count * ROW_SIZE)
		return;
	struct cursor entries = cursor_at(binary, entries_at), table = cursor_at(binary, rows_at);
	struct cursor texts = cursor_at(binary, cursor_u64(&in));
	cursor_skip(&in, WORD + sizeof(uint32_t));
	const char *module = read_text(&in, texts);
	for (bool good = true; good && count-- > 0;) {
		struct ghc_provenance row = read_row(&table, texts, cursor_u64(&entries));
		row.module = module;
		cursor_skip(&table, 2 * sizeof(uint32_t));
		good = !table.failed && add_row(row, rows);
	}
}

static void search(const struct binary *binary, struct cursor in, ghc_provenance_vec *rows)
{
	/* Nodes do not share rows, so there cannot be more than the file has room for. */
	while (cursor_left(&in) && rows->count < binary->contents.bytes.size / WORD) {
		if (cursor_u64(&in))
			continue;
		struct cursor node = in;
		uint64_t second = cursor_u64(&node), count = cursor_u64(&node);
		if (count && count < COUNT_LIMIT && second)
			read_9_6(binary, node, second, count, rows);
		else if (count && count < COUNT_LIMIT) /* not compressed */
			read_9_10(binary, node, count, rows);
	}
}

void ghc_provenance_read(const struct binary *binary, ghc_provenance_vec *ret)
{
	vec_each (segment, &binary->segments)
		if (segment->type == PT_LOAD && (segment->flags & PF_W))
			search(binary,
			       cursor_at(binary, segment->address + -segment->address % WORD), ret);
	vec_sort_by(ret, entry);
}
