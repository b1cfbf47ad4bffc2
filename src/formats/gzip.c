#include "formats/gzip.h"

#include "base/cursor.h"
#include "base/limits.h"

enum { USUAL_RATIO = 32 };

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
static size_t stated_size(struct bytes file)
{
	struct cursor in = cursor_over(file, false);
	cursor_seek(&in, file.size - sizeof(uint32_t));
	return cursor_u32(&in);
}

static void set_capacity(struct buffer *buffer, size_t capacity)
{
	buffer->at = mem_resize(buffer->at, capacity, 1);
	buffer->capacity = capacity;
}

struct error *gzip_inflate(struct bytes file, struct buffer *out)
{
	AUTO(libdeflate_free_decompressor)
	struct libdeflate_decompressor *decompressor = inflater_create();
	/* A file that is cut short ends with any number, so that is not trusted at first. */
	size_t stated = stated_size(file), limit = unpacked_limit(file.size);
	set_capacity(out, MIN(stated, file.size * USUAL_RATIO));
	for (struct bytes rest = file; gzip_recognises(rest);) {
		size_t used, made;
		enum libdeflate_result result = libdeflate_gzip_decompress_ex(
		        decompressor, rest.at, rest.size, out->at + out->count,
		        out->capacity - out->count, &used, &made);
		if (result == LIBDEFLATE_SUCCESS) {
			out->count += made;
			rest = (struct bytes){rest.at + used, rest.size - used};
		} else if (result == LIBDEFLATE_INSUFFICIENT_SPACE) {
			if (out->capacity >= limit)
				return error_hint(
				        error_new("it " UNPACKS_TOO_FAR, (uintmax_t)limit >> 20),
				        "if that is as it should be, unpack it first with gunzip");
			size_t wanted = MAX(stated, 2 * out->capacity + file.size);
			set_capacity(out, MIN(wanted, limit));
		} else {
			return error_new("the gzip data from offset %zu is damaged or cut short",
			                 file.size - rest.size);
		}
	}
	return NULL;
}
