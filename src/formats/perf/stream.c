#include "formats/perf/stream.h"

#include "base/file.h"

enum { RECORD_HEADER_SIZE = 8, RECORD_TYPE_LIMIT = 1024 };
enum { UNPACK_STEP = 128 << 10, RELEASE_STEP = 512 << 10 };
/* Records are unpacked as they are read, so it is their number that costs, and not their size. */
enum { RECORDS_ALLOWED = 4 << 20, RECORDS_PER_BYTE = 10 };

struct perf_stream perf_stream_over(struct bytes file, bool is_mapped,
                                    const struct perf_header *header)
{
	struct perf_stream stream = {
	        .file = cursor_over((struct bytes){file.at, header->data_end}, header->big_endian),
	        .is_mapped = is_mapped,
	};
	cursor_seek(&stream.file, header->data_start);
	return stream;
}

void perf_stream_deinit(struct perf_stream *stream)
{
	ZSTD_freeDStream(stream->zstd);
	vec_deinit(&stream->unpacked);
}

/* Whether more bytes could make a record of what is at the cursor. */
static bool starts_record(struct cursor in)
{
	uint32_t type = cursor_u32(&in);
	cursor_u16(&in);
	size_t size = cursor_u16(&in);
	return in.failed || (type && type < RECORD_TYPE_LIMIT && size >= RECORD_HEADER_SIZE);
}

static struct error *unpack_more(struct perf_stream *stream)
{
	if (!stream->zstd && !(stream->zstd = ZSTD_createDStream()))
		mem_exhausted();
	vec_reserve(&stream->unpacked, UNPACK_STEP);
	ZSTD_outBuffer out = {stream->unpacked.at + stream->unpacked.count, UNPACK_STEP, 0};
	size_t result = ZSTD_decompressStream(stream->zstd, &out, &stream->packed);
	if (ZSTD_isError(result))
		return error_new("offset %zu: compressed records are damaged: %s", stream->offset,
		                 ZSTD_getErrorName(result));
	stream->unpacked.count += out.pos;
	stream->may_have_more = out.pos == out.size || stream->packed.pos < stream->packed.size;
	return NULL;
}

static struct cursor unpacked_from(const struct perf_stream *stream, size_t position)
{
	struct cursor in = cursor_over(buffer_bytes(&stream->unpacked), stream->file.big_endian);
	cursor_seek(&in, position);
	return in;
}

/* One zstd stream runs through all compressed records, and a record may span two of them. */
static struct error *next_unpacked(struct perf_stream *stream, struct perf_record *ret)
{
	for (;;) {
		struct cursor in = unpacked_from(stream, stream->next);
		if (!starts_record(in))
			return error_new("offset %zu: a compressed record is damaged",
			                 stream->offset);
		if (perf_record_read(&in, ret)) {
			uint64_t limit = RECORDS_ALLOWED + RECORDS_PER_BYTE * stream->file.size;
			if (++stream->unpacked_records > limit)
				return error_new("it unpacks to more than %ju records, the limit "
				                 "for its size",
				                 (uintmax_t)limit);
			stream->place = PLACE_UNPACKED | (stream->dropped + stream->next);
			stream->next = in.position;
			return NULL;
		}
		ret->type = 0;
		if (!stream->may_have_more)
			return NULL;
		TRY(unpack_more(stream));
	}
}

/* `perf record -o - 2>&1` ends its records with its messages. */
static bool is_message(struct cursor in)
{
	static const char start[] = "[ perf record";
	struct bytes text = cursor_bytes(&in, strlen(start));
	return text.at && memcmp(text.at, start, text.size) == 0;
}

static struct error *next_in_file(struct perf_stream *stream, struct perf_record *ret)
{
	struct cursor *in = &stream->file;
	ret->type = 0;
	if (!cursor_left(in) || is_message(*in)) {
		stream->is_cut |= stream->next < stream->unpacked.count;
		return NULL;
	}
	stream->place = stream->offset = in->position;
	if (!starts_record(*in))
		return error_new("offset %zu: a record is damaged", stream->offset);
	if (!perf_record_read(in, ret))
		ret->type = 0;
	/* These two are followed by data that their size leaves out. */
	struct cursor body = ret->body;
	if (ret->type == RECORD_TRACING_DATA)
		cursor_skip(in, cursor_u32(&body));
	else if (ret->type == RECORD_AUXTRACE)
		cursor_skip(in, cursor_u64(&body));
	stream->is_cut = in->failed;
	return NULL;
}

struct error *perf_stream_next(struct perf_stream *stream, struct perf_record *ret)
{
	for (;;) {
		if (stream->may_have_more || stream->next < stream->unpacked.count) {
			TRY(next_unpacked(stream, ret));
			if (ret->type)
				return NULL;
		}
		TRY(next_in_file(stream, ret));
		if (ret->type != RECORD_COMPRESSED && ret->type != RECORD_COMPRESSED2)
			return NULL;
		struct cursor *body = &ret->body;
		struct bytes packed =
		        cursor_bytes(body, ret->type == RECORD_COMPRESSED2 ? cursor_u64(body)
		                                                           : cursor_left(body));
		if (body->failed)
			return error_new("offset %zu: a compressed record is damaged",
			                 stream->offset);
		stream->packed = (ZSTD_inBuffer){packed.at, packed.size, 0};
		stream->may_have_more = packed.size > 0;
	}
}

void perf_stream_at(const struct perf_stream *stream, uint64_t place, struct perf_record *ret)
{
	struct bytes all = {stream->file.start, stream->file.size};
	if (place & PLACE_UNPACKED) {
		all = buffer_bytes(&stream->unpacked);
		place = (place & ~PLACE_UNPACKED) - stream->dropped;
	}
	struct cursor in = cursor_over(all, stream->file.big_endian);
	cursor_seek(&in, place);
	perf_record_read(&in, ret);
}

void perf_stream_release(struct perf_stream *stream, uint64_t in_file, uint64_t unpacked)
{
	size_t end = MIN(in_file, stream->offset) / RELEASE_STEP * RELEASE_STEP;
	if (stream->is_mapped && end > stream->released) {
		file_release_pages((struct bytes){stream->file.start + stream->released,
		                                  end - stream->released});
		stream->released = end;
	}
	/* What is kept has to move, so wait until that is the smaller part. */
	size_t unused = MIN((unpacked & ~PLACE_UNPACKED) - stream->dropped, stream->next);
	if (unused > stream->unpacked.count / 2) {
		stream->unpacked.count -= unused;
		memmove(stream->unpacked.at, stream->unpacked.at + unused, stream->unpacked.count);
		stream->dropped += unused;
		stream->next -= unused;
	}
}
