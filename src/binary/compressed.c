#include "binary/compressed.h"

#include <libdeflate.h>
#include <lzma.h>
#include <pthread.h>
#include <zstd.h>

#include "base/clock.h"
#include "base/limits.h"

enum { COMPRESSED_ZSTD = 2 }; /* ELFCOMPRESS_ZSTD, which older C libraries lack */
enum { XZ_STEP = 64 << 10, WORTH_A_THREAD = 256 << 10, WORTH_RELEASING = 8 << 20 };
#define RELEASE_INTERVAL (20 * NS_PER_MS)

struct packed {
	uint32_t method;
	uint64_t size; /* when unpacked */
	struct bytes bytes;
};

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

static struct packed read_header(const struct binary *binary, const struct section *section)
{
	struct packed packed = {.method = ELFCOMPRESS_ZLIB};
	struct cursor in = binary_cursor(binary, section->bytes);
	if (section->flags & SHF_COMPRESSED) {
		packed.method = cursor_u32(&in);
		cursor_skip(&in, binary->pointer_size - 4);
		packed.size = cursor_uint(&in, binary->pointer_size);
		cursor_skip(&in, binary->pointer_size);
	} else {
		in.big_endian = true;
		cursor_skip(&in, strlen("ZLIB"));
		packed.size = cursor_u64(&in);
	}
	packed.bytes = cursor_bytes(&in, cursor_left(&in));
	return packed;
}

static bool unpack(struct packed packed, void *out)
{
	if (packed.method == COMPRESSED_ZSTD)
		return ZSTD_decompress(out, packed.size, packed.bytes.at, packed.bytes.size) ==
		       packed.size;
	return packed.method == ELFCOMPRESS_ZLIB && inflate_zlib(packed.bytes, out, packed.size);
}

struct unpacking {
	struct packed packed;
	void *out;
};

static void *run_unpacking(void *argument)
{
	struct unpacking *unpacking = argument;
	return unpack(unpacking->packed, unpacking->out) ? argument : NULL;
}

static bool join_for_a_while(pthread_t thread, void **result)
{
	struct timespec until = ns_timespec(clock_read(CLOCK_REALTIME) + RELEASE_INTERVAL);
	return pthread_timedjoin_np(thread, result, &until) == 0;
}

/* libdeflate takes its input whole, so it runs apart while this gives back what it has read. */
static bool unpack_from_file(const struct file_contents *file, struct packed packed, void *out)
{
	if (!file->mapped)
		return unpack(packed, out);
	struct unpacking unpacking = {packed, out};
	pthread_t thread;
	void *done = NULL;
	if (packed.bytes.size >= WORTH_RELEASING &&
	    pthread_create(&thread, NULL, run_unpacking, &unpacking) == 0) {
		while (!join_for_a_while(thread, &done))
			file_release_pages(packed.bytes);
	} else {
		done = run_unpacking(&unpacking);
	}
	file_release_pages(packed.bytes);
	return done;
}

const struct section *section_data_find(const struct binary *binary, const char *name)
{
	vec_each (section, &binary->sections) {
		bool named = equal(section->name, name) || (starts_with(section->name, ".zdebug") &&
		                                            equal(section->name + 2, name + 1));
		if (named && section->size && section->type != SHT_NOBITS)
			return section;
	}
	return NULL;
}

static bool is_compressed(const struct section *section)
{
	return (section->flags & SHF_COMPRESSED) || starts_with(section->name, ".zdebug");
}

struct error *section_data_read(const struct binary *binary, const struct section *section,
                                struct section_data *ret)
{
	*ret = (struct section_data){0};
	if (section->bytes.size != section->size)
		return error_new("%s: section %s is damaged: it reaches beyond the end of the file",
		                 binary->path, section->name);
	if (!is_compressed(section)) {
		ret->bytes = section->bytes;
		return NULL;
	}
	struct packed packed = read_header(binary, section);
	uint64_t limit = unpacked_limit(packed.bytes.size);
	if (packed.size > limit)
		return error_new("%s: section %s is damaged, or " UNPACKS_TOO_FAR, binary->path,
		                 section->name, (uintmax_t)limit >> 20);
	/* The size may be a lie, so a failure to allocate is damage, not a lack of memory. */
	void *out = packed.bytes.size ? mem_try_bulk(packed.size) : NULL;
	if (!out || !unpack_from_file(&binary->contents, packed, out)) {
		free(out);
		return error_new("%s: section %s is damaged: it cannot be decompressed",
		                 binary->path, section->name);
	}
	*ret = (struct section_data){{out, packed.size}, out};
	return NULL;
}

struct error *section_data_load(const struct binary *binary, const char *name,
                                struct section_data *ret)
{
	const struct section *section = section_data_find(binary, name);
	*ret = (struct section_data){0};
	return section ? section_data_read(binary, section, ret) : NULL;
}

void section_data_deinit(struct section_data *data)
{
	free(data->owned);
	*data = (struct section_data){0};
}

struct section_job {
	const struct binary *binary;
	const struct section *section;
	pthread_t thread;
	struct section_data data;
};

static void *run_job(void *argument)
{
	struct section_job *job = argument;
	return section_data_read(job->binary, job->section, &job->data);
}

struct section_job *section_job_start(const struct binary *binary, const char *name)
{
	const struct section *section = section_data_find(binary, name);
	if (!section || !is_compressed(section) || section->size < WORTH_A_THREAD)
		return NULL;
	AUTO(free) struct section_job *job = NEW(struct section_job);
	*job = (struct section_job){binary, section};
	return pthread_create(&job->thread, NULL, run_job, job) == 0 ? TAKE(job) : NULL;
}

struct error *section_job_finish(struct section_job *job, struct section_data *ret)
{
	void *error;
	pthread_join(job->thread, &error);
	*ret = job->data;
	free(job);
	return error;
}

struct error *unpack_xz(struct bytes packed, struct buffer *out)
{
	uint64_t limit = unpacked_limit(packed.size);
	lzma_stream stream = LZMA_STREAM_INIT;
	lzma_ret result = lzma_stream_decoder(&stream, limit, 0);
	stream.next_in = packed.at;
	stream.avail_in = packed.size;
	while (result == LZMA_OK && stream.total_out <= limit) {
		vec_reserve(out, XZ_STEP);
		stream.next_out = out->at + out->count;
		stream.avail_out = XZ_STEP;
		result = lzma_code(&stream, LZMA_FINISH);
		out->count += XZ_STEP - stream.avail_out;
	}
	lzma_end(&stream);
	if (result == LZMA_OK || result == LZMA_MEMLIMIT_ERROR)
		return error_new(UNPACKS_TOO_FAR, (uintmax_t)limit >> 20);
	return result == LZMA_STREAM_END ? NULL : error_new("is damaged");
}
