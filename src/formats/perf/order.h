/* Puts the records of a perf.data file, which come a CPU at a time, in order of time. */
#pragma once

#include "formats/perf/stream.h"

struct perf_visitor {
	/** `event` is NO_ID for a record of perf's own, and for a sample of an unknown event. */
	struct error *(*visit)(struct perf_visitor *visitor, const struct perf_record *record,
	                       uint32_t event);
};

/** Visits the rest of the stream. An error gets the record's offset. */
MUST_USE struct error *perf_visit_in_order(struct perf_stream *stream,
                                           const struct perf_header *header,
                                           struct perf_visitor *visitor);
