/* The optional parts of a perf.data file's header. A damaged one is read as far as it goes. */
#pragma once

#include "formats/perf/header.h"

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_OS_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_CMDLINE = 11,
	FEATURE_EVENT_DESC = 12,
	FEATURE_SAMPLE_TIME = 21,
	FEATURE_DIR_FORMAT = 24,
};

void perf_feature_read(struct perf_header *header, uint64_t feature, struct cursor in);
void perf_feature_read_build_id(struct perf_header *header, const struct perf_record *record);
/** Call this once all events are known. */
void perf_feature_name_events(struct perf_header *header);
/** Text in a field that may lack its NUL. */
const char *perf_feature_text(struct perf_header *header, struct bytes field);
