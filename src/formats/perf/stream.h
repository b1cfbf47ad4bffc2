/* The records of a perf.data file in the file's order, unpacked where they are compressed. */
#pragma once

#include <zstd.h>

#include "base/buffer.h"
#include "formats/perf/header.h"

/** Where a record is: an offset in the file, or with this bit in all that has been unpacked. */
#define PLACE_UNPACKED (UINT64_C(1) << 63)

struct perf_stream {
	struct cursor file; /* up to the end of the records */
	bool is_mapped;
	size_t released; /* the file's pages before this have been given back */
	uint64_t place;  /* of the latest record */
	size_t offset;   /* of it or its compressed record in the file, for messages */
	bool is_cut;     /* the file ends within a record */

	ZSTD_DStream *zstd;
	ZSTD_inBuffer packed;
	bool may_have_more; /* in zstd's own buffers */
	struct buffer unpacked;
	uint64_t unpacked_records;
	uint64_t dropped; /* how much came before `unpacked` */
	size_t next;      /* in `unpacked` */
};

struct perf_stream perf_stream_over(struct bytes file, bool is_mapped,
                                    const struct perf_header *header);
void perf_stream_deinit(struct perf_stream *stream);
DEFINE_DEINIT(perf_stream_deinit, struct perf_stream)

/** The record is valid until the next call. Its type is 0 at the end. */
MUST_USE struct error *perf_stream_next(struct perf_stream *stream, struct perf_record *ret);
/** An earlier record, unless it has been released. */
void perf_stream_at(const struct perf_stream *stream, uint64_t place, struct perf_record *ret);
/** Lets go of the records so far, but for those from these two places on. UINT64_MAX keeps none. */
void perf_stream_release(struct perf_stream *stream, uint64_t in_file, uint64_t unpacked);
