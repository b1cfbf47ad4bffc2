/* LLVM's .profraw: for each instrumented binary of a process, a dump of its counters. */
#include "base/text.h"
#include "formats/imported.h"
#include "formats/llvm/raw_names.h"
#include "formats/llvm/records.h"
#include "process/describe.h"

#define MAGIC_64 UINT64_C(0xff6c70726f667281)
#define MAGIC_32 UINT64_C(0xff6c70726f665281)

enum { OLDEST_VERSION = 5, NEWEST_VERSION = 10 };

/** One binary's part of the file. */
struct dump {
	uint64_t version_word;
	uint32_t version;
	size_t pointer_size, counter_size, value_kinds;
	uint64_t counters_address; /* from version 8, relative to the first record */
	struct bytes build_id, names;
	struct cursor records, counters;
	size_t record_size;
};

static uint64_t aligned(uint64_t size, uint64_t unit)
{
	return size + -size % unit;
}

/** The pointer size that the magic number at the cursor stands for, or 0. */
static size_t read_magic(struct cursor *in)
{
	uint64_t magic = cursor_u64(in);
	return magic == MAGIC_64 ? 8 : magic == MAGIC_32 ? 4 : 0;
}

static bool starts_with_magic(struct bytes file, bool big_endian)
{
	struct cursor in = cursor_over(file, big_endian);
	return read_magic(&in);
}

static bool recognises(struct bytes file)
{
	return starts_with_magic(file, false) || starts_with_magic(file, true);
}

static uint64_t word_since(struct cursor *in, const struct dump *dump, uint32_t version)
{
	return dump->version >= version ? cursor_u64(in) : 0;
}

static size_t record_size(const struct dump *dump)
{
	bool has_bitmaps = dump->version >= 9;
	size_t size = 16 + (3 + has_bitmaps) * dump->pointer_size + 4 + 2 * dump->value_kinds;
	return aligned(aligned(size, 4) + 4 * has_bitmaps, 8);
}

/** Leaves the cursor at the profiles of values, which follow the other sections. */
static struct error *read_sections(struct cursor *in, struct dump *dump)
{
	uint64_t ids_size = word_since(in, dump, 7);
	uint64_t record_count = cursor_u64(in), before_counters = cursor_u64(in);
	uint64_t counter_count = cursor_u64(in), after_counters = cursor_u64(in);
	uint64_t bitmaps_size = word_since(in, dump, 9), after_bitmaps = word_since(in, dump, 9);
	uint64_t names_size = cursor_u64(in);
	dump->counters_address = cursor_u64(in);
	cursor_skip(in, dump->version >= 9 ? 16 : 8); /* the addresses of bitmaps and names */
	uint64_t vtable_count = word_since(in, dump, 10), vtable_names = word_since(in, dump, 10);
	dump->value_kinds = (uint8_t)cursor_u64(in) + 1;
	dump->record_size = record_size(dump);

	struct cursor ids = cursor_part(in, ids_size);
	dump->build_id = cursor_bytes(&ids, cursor_u64(&ids));
	dump->records = llvm_array(in, record_count, dump->record_size);
	cursor_skip(in, before_counters);
	dump->counters = llvm_array(in, counter_count, dump->counter_size);
	cursor_skip(in, after_counters);
	cursor_skip(in, bitmaps_size);
	cursor_skip(in, after_bitmaps);
	dump->names = cursor_bytes(in, names_size);
	cursor_skip(in, MIN(-names_size % 8, cursor_left(in)));
	llvm_array(in, vtable_count, 8 + 2 * dump->pointer_size);
	cursor_skip(in, aligned(vtable_names, 8));
	return in->failed ? error_new("it ends before its counters have their names") : NULL;
}

static struct error *read_header(struct cursor *in, struct dump *dump)
{
	dump->pointer_size = read_magic(in);
	if (!dump->pointer_size)
		return error_new("its magic number is wrong");
	dump->version_word = cursor_u64(in);
	dump->version = (uint32_t)dump->version_word;
	dump->counter_size = dump->version_word & LLVM_COVERAGE_BYTES ? 1 : 8;
	const char *way_out = "convert it with that compiler's 'llvm-profdata merge%s'";
	/* Version 6, which no release wrote, has a header of its own. */
	if (!in->failed && (dump->version < OLDEST_VERSION || dump->version > NEWEST_VERSION ||
	                    dump->version == 6))
		return error_hint(error_new("version %u of LLVM's raw profile is not supported",
		                            dump->version),
		                  way_out, "");
	if (dump->version_word & LLVM_NAMES_IN_DEBUG_INFO)
		return error_hint(error_new("it has only counters: their functions are in the "
		                            "program's debug information"),
		                  way_out, " --debug-info=PROGRAM");
	return read_sections(in, dump);
}

static struct error *read_first_counter(const struct dump *dump, uint64_t record_offset,
                                        uint64_t pointer, uint64_t *ret)
{
	/* Late in version 7 the address became a distance, and counters lie before records. */
	bool relative = dump->version >= 8 || (int64_t)dump->counters_address < 0;
	uint64_t offset = pointer - dump->counters_address + (relative ? record_offset : 0);
	struct cursor counters = dump->counters;
	cursor_seek(&counters, dump->pointer_size == 4 ? (uint32_t)offset : offset);
	if (dump->version_word & LLVM_TIMESTAMPS)
		cursor_skip(&counters, 8);
	*ret = cursor_uint(&counters, dump->counter_size);
	return counters.failed ? error_new("a function's counters lie outside the file's") : NULL;
}

static struct error *read_records(struct dump *dump, struct cursor *values, uint32_t binary,
                                  struct profile *profile)
{
	AUTO(raw_names_deinit) struct raw_names names = {0};
	TRY(raw_names_read(&names, dump->names));
	while (cursor_left(&dump->records)) {
		uint64_t offset = dump->records.position, first_counter;
		struct cursor record = cursor_part(&dump->records, dump->record_size);
		const char *name = raw_names_find(&names, cursor_u64(&record));
		if (!name)
			return error_new("a function's name is missing from it");
		cursor_skip(&record, 8); /* the hash of its structure */
		TRY(read_first_counter(dump, offset, cursor_uint(&record, dump->pointer_size),
		                       &first_counter));
		llvm_add_function(profile, binary, dump->version_word, name, first_counter);

		cursor_skip(&record, (dump->version >= 9 ? 3 : 2) * dump->pointer_size + 4);
		bool has_values = false;
		for (size_t i = 0; i < dump->value_kinds; i++)
			has_values |= cursor_u16(&record) != 0;
		/* A profile that is kept up while the program runs has no values at its end. */
		struct bytes rest = {values->start + values->position, cursor_left(values)};
		if (has_values && rest.size && !recognises(rest))
			llvm_skip_values(values);
	}
	return NULL;
}

/** The file names a binary only by its build id. `exe` may be NULL. */
static uint32_t add_binary(struct profile *profile, struct bytes build_id, const struct binary *exe,
                           bool *exe_fits)
{
	if (!build_id.size) {
		*exe_fits = true;
		return NO_ID;
	}
	if (exe && exe->build_id.size == build_id.size &&
	    memcmp(exe->build_id.at, build_id.at, build_id.size) == 0) {
		*exe_fits = true;
		return describe_add_binary(profile, exe);
	}
	AUTO(vec_deinit) struct buffer hex = {0};
	text_add_hex(&hex, build_id);
	AUTO(free) char *name = mem_printf("[build %.8s]", buffer_string(&hex));
	return profile_binary_named(profile, name, buffer_string(&hex));
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(binary_destroy) struct binary *exe = NULL;
	if (options->exe)
		TRY(binary_open(options->exe, &exe));
	bool exe_fits = !exe;
	struct cursor in = cursor_over(file, starts_with_magic(file, true));
	while (cursor_left(&in)) {
		struct dump dump = {0};
		size_t start = in.position;
		AUTO(error_destroy) struct error *error = read_header(&in, &dump);
		if (start && in.failed)
			break;
		if (!error)
			error = read_records(&dump, &in,
			                     add_binary(profile, dump.build_id, exe, &exe_fits),
			                     profile);
		if (error)
			return error_wrap(TAKE(error), "the profile at offset %zu", start);
		llvm_add_notes(profile, dump.version_word);
		for (struct cursor padding = in; cursor_left(&padding) && !cursor_u8(&padding);)
			in = padding;
	}
	if (in.failed)
		imported_cut_at(profile, "offset", file.size);
	if (!exe_fits)
		return error_new("it does not fit %s, which has another build id", options->exe);
	return NULL;
}

const struct reader read_llvm_raw = {
        .name = "profraw",
        .rank = READER_BY_MAGIC,
        .recognises = recognises,
        .read = read_file,
};
