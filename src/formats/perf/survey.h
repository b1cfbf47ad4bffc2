/* What has to be known of a perf.data file before its first sample can be converted. */
#pragma once

#include "formats/perf/stream.h"

/** Where the kernel lay. */
struct perf_kernel {
	uint64_t start, end;
	const char *anchor; /* a symbol, or NULL if the file does not say */
	uint64_t anchor_address;
};

/** Completes the header from the records. It reads them only as far as it needs. */
MUST_USE struct error *perf_survey(struct perf_stream *stream, struct perf_header *header,
                                   struct perf_kernel *ret);
