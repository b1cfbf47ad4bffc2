#include "formats/llvm/raw_names.h"

#include "base/cursor.h"
#include "base/limits.h"
#include "formats/gzip.h"

enum { NAME_SEPARATOR = 1 };

/* From libiberty, which does not install the header. */
void *md5_buffer(const char *bytes, size_t size, void *digest);

static void add_names(struct raw_names *names, const char *text, size_t size)
{
	for (size_t at = 0, length; at < size; at += length + 1) {
		const char *end = memchr(text + at, NAME_SEPARATOR, size - at);
		length = end ? (size_t)(end - text) - at : size - at;
		uint32_t id = intern_bytes(&names->texts, text + at, length);
		const char *name = interned(&names->texts, id);
		uint64_t digest[2];
		md5_buffer(name, strlen(name), digest);
		*map_slot(&names->by_hash, digest[0]) = id;
	}
}

struct error *raw_names_read(struct raw_names *names, struct bytes section)
{
	AUTO(libdeflate_free_decompressor)
	struct libdeflate_decompressor *inflater = inflater_create();
	struct cursor in = cursor_over(section, false);
	uint64_t total = 0, limit = unpacked_limit(section.size);
	while (cursor_left(&in)) {
		uint64_t size = cursor_uleb(&in);
		if (!size && !in.failed)
			continue; /* padding */
		uint64_t packed_size = cursor_uleb(&in);
		struct bytes chunk = cursor_bytes(&in, packed_size ? packed_size : size);
		if (!chunk.at || in.failed || size / DEFLATE_MAX_RATIO > chunk.size)
			return error_new("its names are damaged");
		total += size;
		if (total > limit)
			return error_new("its list of names " UNPACKS_TOO_FAR,
			                 (uintmax_t)limit >> 20);
		AUTO(free) char *unpacked = packed_size ? mem_zeroed(size, 1) : NULL;
		if (unpacked && libdeflate_zlib_decompress(inflater, chunk.at, chunk.size, unpacked,
		                                           size, NULL) != LIBDEFLATE_SUCCESS)
			return error_new("its compressed names are damaged");
		add_names(names, unpacked ? unpacked : (const char *)chunk.at, size);
	}
	return NULL;
}

const char *raw_names_find(const struct raw_names *names, uint64_t hash)
{
	return interned(&names->texts, map_get(&names->by_hash, hash));
}

void raw_names_deinit(struct raw_names *names)
{
	interner_deinit(&names->texts);
	map_deinit(&names->by_hash);
}
