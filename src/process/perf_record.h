/* Decodes perf_event's records, from a ring buffer or a perf.data file. See perf_event_open(2). */
#pragma once

#include <linux/perf_event.h>

#include "process/converter.h"

/* Newer than the oldest headers that we build with. */
enum { PERF_FORMAT_LOST_COUNT = 1 << 4 };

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
	struct cursor counts;   /* for perf_sample_next_count */
	struct cursor branches; /* three words each: from, to and flags */
};

/** False, with a failed cursor, if there is no whole record. */
static inline bool perf_record_read(struct cursor *in, struct perf_record *ret)
{
	ret->type = cursor_u32(in);
	ret->misc = cursor_u16(in);
	struct bytes body = cursor_bytes(in, cursor_u16(in) - sizeof(struct perf_event_header));
	/* By fields: a whole cursor goes through the stack, which stalls for 15 ns a record. */
	ret->body.start = body.at;
	ret->body.size = body.size;
	ret->body.position = 0;
	ret->body.big_endian = in->big_endian;
	ret->body.failed = in->failed;
	return !in->failed;
}

/** Where the CPU was: PERF_RECORD_MISC_USER, PERF_RECORD_MISC_KERNEL and so on. */
static inline unsigned perf_record_mode(const struct perf_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

/** The id of the record's event; 0 if it does not hold one. */
uint64_t perf_record_id(const struct perf_layout *layout, const struct perf_record *record);

/** UNKNOWN if the record does not hold it. */
uint64_t perf_record_time(const struct perf_layout *layout, const struct perf_record *record);

/** False if the record is shorter than its layout. The caller sets the event. */
bool perf_record_read_sample(const struct perf_layout *layout, const struct perf_record *record,
                             struct perf_sample *ret);

/** Steps through the counters that were read with a sample, if they have ids. */
bool perf_sample_next_count(const struct perf_layout *layout, struct perf_sample *sample,
                            uint64_t *id, uint64_t *value);

/** False unless it is a whole record of executable memory. The mapping points into the record. */
bool perf_record_read_mapping(const struct perf_layout *layout, const struct perf_record *record,
                              struct raw_mapping *ret);
/** Passes a mapping, name, fork or exit to the converter, and ignores any other record. */
void perf_record_convert(const struct perf_layout *layout, const struct perf_record *record,
                         struct converter *converter);
