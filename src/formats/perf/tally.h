/* Sums samples that have no stacks by task and address, which is far quicker than placing each. */
#pragma once

#include "process/converter.h"

enum { TALLY_BATCH = 64 };

struct tallied {
	uint64_t address;
	struct task_ids task;
	uint32_t event, hash;
	bool in_kernel;
	uint64_t weight, count;
};

/** Zero-initialise it. */
struct perf_tally {
	VEC(struct tallied) rows;
	struct index index;
	size_t introduced; /* how many rows have been passed on before */
	struct tallied batch[TALLY_BATCH];
	size_t batch_size;
};

/** Takes a sample of one frame. Its time is lost. */
void perf_tally_add(struct perf_tally *tally, const struct raw_sample *sample);
/** Passes on the sums of the rows that are new, so that their naming can start. */
void perf_tally_introduce(struct perf_tally *tally, struct converter *converter);
/** Passes all sums on and forgets them. Call this before any task or mapping changes. */
void perf_tally_flush(struct perf_tally *tally, struct converter *converter);
void perf_tally_deinit(struct perf_tally *tally);
