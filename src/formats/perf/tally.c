#include "formats/perf/tally.h"

static void add_to_row(struct perf_tally *tally, const struct tallied *sample)
{
	index_each (id, &tally->index, sample->hash) {
		struct tallied *row = &tally->rows.at[id];
		if (row->address == sample->address && row->task.tid == sample->task.tid &&
		    row->task.pid == sample->task.pid && row->event == sample->event &&
		    row->in_kernel == sample->in_kernel) {
			row->weight = add_capped(row->weight, sample->weight);
			row->count++;
			return;
		}
	}
	index_add(&tally->index, sample->hash, tally->rows.count);
	vec_push(&tally->rows, *sample);
}

/* Most of the time would go to waiting for memory, if each row were fetched in its turn. */
static void add_batch(struct perf_tally *tally)
{
	for (size_t i = 0; i < tally->batch_size; i++) {
		uint32_t hash = tally->batch[i].hash, position = hash;
		uint32_t id = index_next(&tally->index, hash, &position);
		if (id != NO_ID)
			__builtin_prefetch(&tally->rows.at[id]);
	}
	for (size_t i = 0; i < tally->batch_size; i++)
		add_to_row(tally, &tally->batch[i]);
	tally->batch_size = 0;
}

void perf_tally_add(struct perf_tally *tally, const struct raw_sample *sample)
{
	const struct raw_frame *frame = sample->frames;
	uint32_t hash = hash_pair(frame->address, pair_key(sample->task.tid, sample->event));
	if (tally->index.slots)
		__builtin_prefetch(&tally->index.slots[hash & tally->index.mask]);
	tally->batch[tally->batch_size++] = (struct tallied){frame->address,
	                                                     sample->task,
	                                                     sample->event,
	                                                     hash,
	                                                     frame->in_kernel,
	                                                     sample->weight,
	                                                     1};
	if (tally->batch_size == TALLY_BATCH)
		add_batch(tally);
}

void perf_tally_introduce(struct perf_tally *tally, struct converter *converter)
{
	add_batch(tally);
	for (; tally->introduced < tally->rows.count; tally->introduced++) {
		struct tallied *row = &tally->rows.at[tally->introduced];
		struct raw_sample sample = {
		        .task = row->task,
		        .event = row->event,
		        .time = UNKNOWN,
		        .weight = row->weight,
		        .repeats = row->count - 1,
		        .frames = &(struct raw_frame){row->address, row->in_kernel},
		        .frame_count = 1,
		        .frames_are_whole = true,
		};
		if (row->count)
			converter_sample(converter, &sample);
		row->weight = row->count = 0;
	}
}

void perf_tally_flush(struct perf_tally *tally, struct converter *converter)
{
	tally->introduced = 0;
	perf_tally_introduce(tally, converter);
	perf_tally_deinit(tally);
}

void perf_tally_deinit(struct perf_tally *tally)
{
	vec_deinit(&tally->rows);
	index_deinit(&tally->index);
	tally->introduced = 0;
}
