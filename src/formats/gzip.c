#include "formats/gzip.h"

#include "base/cursor.h"

struct libdeflate_decompressor *inflater_create(void)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	if (!inflater)
		mem_exhausted();
	return inflater;
}

bool gzip_recognises(struct bytes file)
{
	return file.size >= 2 && file.at[0] == 0x1f && file.at[1] == 0x8b;
}

/* The last member ends with its size, which most often is the whole file's. */
static size_t likely_size(struct bytes file)
{
	struct cursor in = cursor_over(file, false);
	cursor_seek(&in, file.size - sizeof(uint32_t));
	size_t stated = cursor_u32(&in);
	return MIN(stated, file.size * DEFLATE_MAX_RATIO);
}

struct error *gzip_inflate(struct bytes file, struct buffer *out)
{
	AUTO(libdeflate_free_decompressor)
	struct libdeflate_decompressor *decompressor = inflater_create();
	vec_reserve(out, likely_size(file));
	for (struct bytes rest = file; gzip_recognises(rest);) {
		size_t used, made;
		enum libdeflate_result result = libdeflate_gzip_decompress_ex(
		        decompressor, rest.at, rest.size, out->at + out->count,
		        out->capacity - out->count, &used, &made);
		if (result == LIBDEFLATE_SUCCESS) {
			out->count += made;
			rest = (struct bytes){rest.at + used, rest.size - used};
		} else if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
			vec_reserve(out, out->capacity + 1);
		} else {
			return error_new("the gzip data from offset %zu is damaged or cut short",
			                 file.size - rest.size);
		}
	}
	return NULL;
}
