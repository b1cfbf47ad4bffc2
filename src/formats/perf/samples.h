/* Adds the samples of a perf.data file to the profile, with whichever kind of stack they have. */
#pragma once

#include "formats/perf/callers.h"
#include "formats/perf/header.h"
#include "formats/perf/tally.h"

struct perf_samples {
	const struct perf_header *header;
	struct converter *converter;
	id_vec events; /* the profile's for the header's; NO_ID for one that is not shown */
	struct perf_sample sample;
	struct skipped_callers callers;
	/* The latest reading of each counter that is read with the samples of another. */
	struct map counter_ids;
	u64_vec counters;
	struct perf_tally tally;
	bool has_stacks;
	uint64_t count, lacking_callers, not_unwound;
};

/** Adds the header's events to the converter's profile. */
void perf_samples_init(struct perf_samples *samples, struct perf_header *header,
                       struct converter *converter);
void perf_samples_deinit(struct perf_samples *samples);
DEFINE_DEINIT(perf_samples_deinit, struct perf_samples)

MUST_USE struct error *perf_samples_add(struct perf_samples *samples,
                                        const struct perf_record *record, uint32_t event_id);
/** Call this before any task or mapping changes. */
void perf_samples_flush(struct perf_samples *samples);
/** Waits for the names, and notes what the samples lack. */
void perf_samples_finish(struct perf_samples *samples);
