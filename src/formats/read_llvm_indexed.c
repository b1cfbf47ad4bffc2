/* LLVM's .profdata: a hash table from names to counters, which `llvm-profdata merge` writes. */
#include "formats/llvm/records.h"

#define MAGIC UINT64_C(0x8169666f72706cff)
/* Set in the structure's hash of a record from the second, context-sensitive instrumentation. */
#define HASH_IS_CONTEXT_SENSITIVE (UINT64_C(1) << 60)

enum { NEWEST_VERSION = 13 };

static bool recognises(struct bytes file)
{
	struct cursor in = cursor_over(file, false);
	return cursor_u64(&in) == MAGIC;
}

/** A name has a record for each version of the function that ran. */
static void read_records(struct cursor *in, uint64_t version_word, const char *name,
                         struct profile *profile)
{
	uint32_t version = (uint32_t)version_word;
	while (cursor_left(in)) {
		uint64_t hash = cursor_u64(in);
		struct cursor counters =
		        llvm_array(in, version > 1 ? cursor_u64(in) : cursor_left(in) / 8, 8);
		if (version > 10)
			llvm_array(in, cursor_u64(in), 8); /* bitmaps of conditions */
		if (version > 2)
			llvm_skip_values(in);
		bool repeats = (version_word & LLVM_CONTEXT_SENSITIVE) &&
		               (hash & HASH_IS_CONTEXT_SENSITIVE);
		if (!in->failed && !repeats)
			llvm_add_function(profile, NO_ID, version_word, name,
			                  cursor_u64(&counters));
	}
}

static void read_bucket(struct cursor *in, uint64_t version_word, struct profile *profile)
{
	for (size_t items = cursor_u16(in); items > 0 && !in->failed; items--) {
		cursor_skip(in, 8); /* the name's hash */
		uint64_t name_size = cursor_u64(in), size = cursor_u64(in);
		struct bytes name = cursor_bytes(in, name_size);
		struct cursor records = cursor_part(in, size);
		if (name.size) {
			uint32_t text = intern_bytes(&profile->strings, (char *)name.at, name.size);
			read_records(&records, version_word, profile_text(profile, text), profile);
		}
		if (records.failed)
			cursor_fail(in);
	}
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	(void)options;
	struct cursor in = cursor_over(file, false);
	cursor_skip(&in, 8);
	uint64_t version_word = cursor_u64(&in);
	if ((uint32_t)version_word > NEWEST_VERSION)
		return error_new("version %u of LLVM's indexed profile is not supported",
		                 (uint32_t)version_word);
	cursor_skip(&in, 16); /* an unused word, and the kind of hash */
	cursor_seek(&in, cursor_u64(&in));
	uint64_t bucket_count = cursor_u64(&in);
	cursor_skip(&in, 8); /* the number of names */
	struct cursor offsets = llvm_array(&in, bucket_count, 8);
	if (in.failed)
		return error_new("offset %zu: it ends before its table of functions does",
		                 file.size);

	/* Buckets lie in the order of their offsets, so none can be read twice. */
	struct cursor buckets = cursor_over(file, false);
	while (cursor_left(&offsets)) {
		uint64_t offset = cursor_u64(&offsets);
		if (!offset)
			continue;
		cursor_seek(&buckets, offset < buckets.position ? UINT64_MAX : offset);
		read_bucket(&buckets, version_word, profile);
		if (buckets.failed)
			return error_new("offset %ju: its table of functions is damaged",
			                 (uintmax_t)offset);
	}
	llvm_add_notes(profile, version_word);
	return NULL;
}

const struct reader read_llvm_indexed = {
        .name = "profdata",
        .rank = READER_BY_MAGIC,
        .recognises = recognises,
        .read = read_file,
};
