#include "binary/compressed.h"

#include <libdeflate.h>
#include <zstd.h>

enum { COMPRESSED_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older C libraries lack */

#define SECTION_LIMIT (UINT64_C(16) << 30)

static bool inflate_zlib(struct bytes packed, void *out, size_t size)
{
	struct libdeflate_decompressor *decompressor = libdeflate_alloc_decompressor();
	if (!decompressor)
		mem_exhausted();
	enum libdeflate_result result =
	        libdeflate_zlib_decompress(decompressor, packed.at, packed.size, out, size, NULL);
	libdeflate_free_decompressor(decompressor);
	return result == LIBDEFLATE_SUCCESS;
}

struct error *section_data_load(const struct binary *binary, const char *name,
                                struct section_data *ret)
{
	const struct section *section = binary_section(binary, name);
	*ret = (struct section_data){0};
	if (!section)
		return NULL;
	if (!(section->flags & SHF_COMPRESSED)) {
		ret->bytes = section->bytes;
		return NULL;
	}
	struct cursor in = binary_cursor(binary, section->bytes);
	uint32_t method = cursor_u32(&in);
	cursor_skip(&in, binary->pointer_size - 4);
	uint64_t size = cursor_uint(&in, binary->pointer_size);
	cursor_skip(&in, binary->pointer_size);
	struct bytes packed = cursor_bytes(&in, cursor_left(&in));

	/* The size may be a lie, so a failure to allocate is damage, not a lack of memory. */
	void *out = in.failed || size > SECTION_LIMIT ? NULL : malloc(MAX(size, 1));
	bool done =
	        out && (method == COMPRESSED_ZSTD
	                        ? ZSTD_decompress(out, size, packed.at, packed.size) == size
	                        : method == ELFCOMPRESS_ZLIB && inflate_zlib(packed, out, size));
	if (!done) {
		free(out);
		return error_new("%s: section %s cannot be decompressed", binary->path, name);
	}
	ret->bytes = (struct bytes){out, size};
	ret->owned = out;
	return NULL;
}

void section_data_deinit(struct section_data *data)
{
	free(data->owned);
	*data = (struct section_data){0};
}
