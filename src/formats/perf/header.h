/* What a perf.data file says of itself: in its header, or in pipe mode in records of their own. */
#pragma once

#include "process/perf_record.h"

/** The records that perf adds to the kernel's. */
enum {
	RECORD_ATTR = 64,
	RECORD_EVENT_TYPE = 65,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/** The name of the kernel's mapping, before that of a symbol in it. */
#define PERF_KERNEL_PATH "[kernel.kallsyms]"

struct perf_event {
	struct perf_layout layout;
	uint32_t type;
	uint64_t config;
	uint64_t frequency; /* 0 if the period is fixed */
	uint32_t max_stack; /* of a call chain that the kernel follows */
	bool inherited, lacks_user_chain;
	bool is_monotonic; /* its times are by CLOCK_MONOTONIC */
	const char *name;  /* or NULL */
};

/** Its texts and bytes point into the file, or live as long as it. */
struct perf_header {
	bool big_endian, is_pipe;
	uint64_t data_start, data_end;
	bool is_unfinished; /* perf did not get to write the header, or the file's end is gone */

	VEC(struct perf_event) events;
	struct map event_ids;
	struct cursor event_names; /* a feature that has yet to be read */
	struct map tracepoint_ids; /* by `config`, the places of their names */
	string_vec tracepoint_names;
	const char *host, *release, *architecture; /* or NULL */
	string_vec command;                        /* perf's own */
	struct interner id_paths;                  /* its ids are the places in `build_ids` */
	VEC(struct bytes) build_ids;
	uint64_t first_time, last_time; /* of its samples, or UNKNOWN */
	bool is_split;                  /* its samples are in other files */
	struct arena arena;
};

bool perf_header_recognises(struct bytes file);
MUST_USE struct error *perf_header_read(struct bytes file, struct perf_header *ret);
/** Takes in a record that holds a part of the header, and ignores any other. */
MUST_USE struct error *perf_header_update(struct perf_header *header,
                                          const struct perf_record *record);
void perf_header_deinit(struct perf_header *header);
DEFINE_DEINIT(perf_header_deinit, struct perf_header)

/** Copies both. */
void perf_header_set_build_id(struct perf_header *header, const char *path, struct bytes id);
/** Empty if it is not listed. */
struct bytes perf_header_build_id(struct perf_header *header, const char *path);
/** The event of one of the kernel's records, or NO_ID. */
uint32_t perf_header_event_of(const struct perf_header *header, const struct perf_record *record);
