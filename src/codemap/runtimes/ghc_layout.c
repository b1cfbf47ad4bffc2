/*
 * The words before an entry point, from the nearest:
 *
 *	type, SRT offset (a constructor has its tag there)
 *	layout: counts of pointers and other words, or a frame's bitmap
 *	for a constructor: the offset of its name
 *	for a function: kind of arguments, arity; and for the general kinds: a bitmap, then the
 *	offset of the slow entry
 *
 * Code can look like any one of these words, so all that is redundant in them is checked.
 */
#include "codemap/runtimes/ghc_layout.h"

enum {
	WORD = 8,
	BITMAP_SIZE_BITS = 6,
	MAX_FIELDS = 1 << 16,
	MAX_ARITY = 1 << 10,
	ARG_GEN_BIG = 1,
	LAST_ARG_KIND = 28,
};

/* A word as two halves, which is how most of a table is divided. */
struct halves {
	uint32_t low, high;
};

static struct halves halves_at(const struct binary *binary, uint64_t address)
{
	struct bytes bytes = binary_bytes_at(binary, (struct elf_addr){address});
	struct cursor in = binary_cursor(binary, bytes);
	struct halves word = {cursor_u32(&in), 0};
	word.high = cursor_u32(&in);
	return bytes.size >= WORD / 2 ? word : (struct halves){UINT32_MAX, UINT32_MAX};
}

/* An offset from the entry has 32 bits. Newer GHCs extend its sign, and older ones pad it. */
static bool is_offset(struct halves word)
{
	return word.low && (word.high == 0 || (word.high == UINT32_MAX && (int32_t)word.low < 0));
}

static bool is_writable(const struct binary *binary, uint64_t address)
{
	vec_each (segment, &binary->segments)
		if (segment->type == PT_LOAD && address - segment->address < segment->memory_size)
			return segment->flags & PF_W;
	return false;
}

static bool is_type(uint32_t type)
{
	return type >= GHC_CONSTR && type <= GHC_LAST_TYPE;
}

/* Five types follow each of CONSTR, FUN and THUNK, each for one small layout. */
static bool layout_fits(uint32_t type, uint32_t family, struct halves layout)
{
	static const struct halves special[] = {{1, 0}, {0, 1}, {2, 0}, {1, 1}, {0, 2}};
	uint32_t row = type - family - 1;
	if (row < COUNT_OF(special))
		return layout.low == special[row].low && layout.high == special[row].high;
	if (type == GHC_FUN_STATIC || type == GHC_THUNK_STATIC)
		return layout.low < MAX_FIELDS && layout.high == 0;
	return layout.low < MAX_FIELDS && layout.high < MAX_FIELDS;
}

static bool read_constructor(const struct binary *binary, uint64_t entry, struct ghc_table *table)
{
	table->start -= WORD;
	struct halves name = halves_at(binary, table->start);
	return is_offset(name) &&
	       binary_bytes_at(binary, (struct elf_addr){entry + (int32_t)name.low}).size;
}

static bool read_function(const struct binary *binary, uint64_t entry, struct ghc_table *table)
{
	table->start -= WORD;
	struct halves arguments = halves_at(binary, table->start);
	if (arguments.low > LAST_ARG_KIND || arguments.high == 0 || arguments.high > MAX_ARITY)
		return false;
	if (arguments.low > ARG_GEN_BIG)
		return true;
	table->start -= 2 * WORD;
	struct halves slow = halves_at(binary, table->start);
	table->slow_entry = entry + (int32_t)slow.low;
	return is_offset(slow);
}

static bool read_frame(const struct binary *binary, uint64_t entry, struct halves layout,
                       struct ghc_table *table)
{
	if (table->type == GHC_RET_BIG) {
		struct halves size = halves_at(binary, entry + (int32_t)layout.low);
		table->frame_words = 1 + (uint64_t)size.low;
		return is_offset(layout) && size.high == 0 && size.low && size.low < MAX_FIELDS;
	}
	uint64_t bitmap = (uint64_t)layout.high << 32 | layout.low;
	unsigned size = bitmap % (1 << BITMAP_SIZE_BITS);
	if (table->type != GHC_RET_FUN && table->type != GHC_RET_BCO)
		table->frame_words = 1 + size;
	return size <= 64 - BITMAP_SIZE_BITS && bitmap >> BITMAP_SIZE_BITS >> size == 0;
}

bool ghc_table_before(const struct binary *binary, struct elf_addr entry, struct ghc_table *ret)
{
	uint64_t at = entry.value;
	struct halves head = halves_at(binary, at - WORD);
	uint32_t type = head.low;
	/* A small number where code should start shows that this word is inside a longer table. */
	if (at % GHC_ALIGNMENT || !is_type(type) || halves_at(binary, at).low <= GHC_LAST_TYPE)
		return false;
	*ret = (struct ghc_table){.start = at - 2 * WORD, .type = type};
	struct halves layout = halves_at(binary, ret->start);
	if (type < GHC_FUN)
		return head.high < MAX_FIELDS && layout_fits(type, GHC_CONSTR, layout) &&
		       read_constructor(binary, at, ret);
	if (head.high) {
		ret->references = at + (int32_t)head.high;
		if (ret->references % WORD || !is_writable(binary, ret->references))
			return false;
	}
	if (type < GHC_THUNK)
		return layout_fits(type, GHC_FUN, layout) && read_function(binary, at, ret);
	if (type <= GHC_THUNK_STATIC)
		return layout_fits(type, GHC_THUNK, layout);
	if (ghc_is_frame(type))
		return read_frame(binary, at, layout, ret);
	return !head.high && layout.low < 64 && layout.high < 64; /* an object of the runtime's */
}

/* The lowest entry from `from` up to `end` with a type from `low` to `high` before it, or `end`. */
static uint64_t next_type(const struct binary *binary, uint64_t from, uint64_t end, uint32_t low,
                          uint32_t high)
{
	uint64_t entry = from + -from % GHC_ALIGNMENT;
	struct cursor in =
	        cursor_over(binary_bytes_at(binary, (struct elf_addr){entry - WORD}), false);
	for (; entry >= from && entry < end && cursor_left(&in) >= WORD; entry += WORD)
		if ((uint32_t)cursor_u64(&in) - low <= high - low)
			return entry;
	return end;
}

uint64_t ghc_next_table(const struct binary *binary, uint64_t from, uint64_t end,
                        struct ghc_table *ret)
{
	for (;; from++) {
		from = next_type(binary, from, end, GHC_CONSTR, GHC_LAST_TYPE);
		if (from == end || ghc_table_before(binary, (struct elf_addr){from}, ret))
			return from;
	}
}

static bool holds(struct bytes bytes, const char *text)
{
	return bytes.size && memmem(bytes.at, bytes.size, text, strlen(text));
}

/* Haskell code has a return point every few dozen bytes, so a few glances will find one. */
static bool has_return_points(const struct binary *binary)
{
	enum { GLANCE = 1024, MIN_STRIDE = 64 * 1024, MAX_GLANCES = 256 };
	vec_each (code, &binary->code) {
		uint64_t size = code->end - code->start;
		uint64_t stride = MAX(MIN_STRIDE, size / MAX_GLANCES);
		for (uint64_t offset = 2 * WORD; offset < size; offset += stride) {
			uint64_t at = code->start + offset, end = at + MIN(GLANCE, size - offset);
			struct ghc_table table;
			for (; (at = ghc_next_table(binary, at, end, &table)) < end; at++)
				if (table.type == GHC_RET_SMALL)
					return true;
		}
	}
	return false;
}

static bool names_haskell_library(const struct binary *binary)
{
	vec_each (section, &binary->sections) {
		if (section->type != SHT_DYNAMIC || section->link >= binary->sections.count)
			continue;
		struct cursor in = binary_cursor(binary, section->bytes);
		while (cursor_left(&in)) {
			uint64_t tag = cursor_uint(&in, binary->pointer_size);
			struct cursor name =
			        binary_cursor(binary, binary->sections.at[section->link].bytes);
			cursor_seek(&name, cursor_uint(&in, binary->pointer_size));
			if ((tag == DT_NEEDED || tag == DT_SONAME) &&
			    starts_with(cursor_string(&name), "libHS"))
				return true;
		}
	}
	return false;
}

/* The runtime reads its options from the variable GHCRTS. */
static bool holds_runtime(const struct binary *binary)
{
	const struct section *constants = binary_section(binary, ".rodata");
	return holds(constants ? constants->bytes : binary->contents.bytes, "GHCRTS");
}

static bool is_from_ghc(const struct binary *binary)
{
	if (binary_section(binary, ".debug-ghc-link-info") || names_haskell_library(binary))
		return true;
	return (binary->machine != EM_X86_64 || has_return_points(binary)) && holds_runtime(binary);
}

/* Other layouts keep the type in its place, but not the rest of a function's table. */
static bool functions_are_well_formed(const struct binary *binary)
{
	enum { ENOUGH = 400 };
	unsigned good = 0, bad = 0;
	vec_each (code, &binary->code) {
		for (uint64_t at = code->start + WORD; good + bad < ENOUGH; at++) {
			at = next_type(binary, at, code->end, GHC_FUN_STATIC, GHC_FUN_STATIC);
			if (at == code->end)
				break;
			struct ghc_table table;
			if (ghc_table_before(binary, (struct elf_addr){at}, &table))
				good++;
			else if (layout_fits(GHC_FUN_STATIC, GHC_FUN,
			                     halves_at(binary, at - 2 * WORD)) &&
			         halves_at(binary, at).low > GHC_LAST_TYPE)
				bad++;
		}
	}
	return bad * 16 <= good;
}

enum ghc_layout ghc_layout_of(const struct binary *binary)
{
	if (!is_from_ghc(binary))
		return GHC_ABSENT;
	bool known = binary->machine == EM_X86_64 && binary->pointer_size == WORD &&
	             functions_are_well_formed(binary);
	return known ? GHC_RECOGNISED : GHC_UNRECOGNISED;
}
