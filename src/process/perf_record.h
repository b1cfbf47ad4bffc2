/* Decodes perf_event's records, from a ring buffer or a perf.data file. See perf_event_open(2). */
#pragma once

#include <linux/perf_event.h>

#include "process/converter.h"

/** What an event's attributes say about the layout of its records. */
struct perf_layout {
	uint64_t sample_type, read_format, branch_sample_type, user_registers;
	uint64_t period; /* the weight of a sample that does not state one */
	bool sample_id_all;
	uint16_t machine; /* an EM_ value */
};

/** One record. */
struct perf_record {
	uint32_t type;
	uint16_t misc;
	struct cursor body; /* what follows the header */
};

/** A decoded sample, which points into its record. Zero-initialise it; it may be used again. */
struct perf_sample {
	struct raw_sample raw;
	struct thread_memory stack;
	VEC(struct raw_frame) frames;
};

/** UNKNOWN if the record does not hold it. */
uint64_t perf_record_time(const struct perf_layout *layout, const struct perf_record *record);

/** False if the record is shorter than its layout. The caller sets the event. */
bool perf_record_read_sample(const struct perf_layout *layout, const struct perf_record *record,
                             struct perf_sample *ret);

/** Passes a mapping, name, fork or exit to the converter, and ignores any other record. */
void perf_record_convert(const struct perf_layout *layout, const struct perf_record *record,
                         struct converter *converter);
