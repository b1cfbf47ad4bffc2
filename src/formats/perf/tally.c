#include "formats/perf/tally.h"

void perf_tally_add(struct perf_tally *tally, const struct raw_sample *sample)
{
	const struct raw_frame *frame = sample->frames;
	uint32_t hash = hash_pair(frame->address, pair_key(sample->task.tid, sample->event));
	index_each (id, &tally->index, hash) {
		struct tallied *row = &tally->rows.at[id];
		if (row->address == frame->address && row->task.tid == sample->task.tid &&
		    row->task.pid == sample->task.pid && row->event == sample->event &&
		    row->in_kernel == frame->in_kernel) {
			row->weight = add_capped(row->weight, sample->weight);
			row->count++;
			return;
		}
	}
	index_add(&tally->index, hash, tally->rows.count);
	vec_push(&tally->rows, {frame->address, sample->task, sample->event, frame->in_kernel,
	                        sample->weight, 1});
}

void perf_tally_flush(struct perf_tally *tally, struct converter *converter)
{
	vec_each (row, &tally->rows) {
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
		converter_sample(converter, &sample);
	}
	perf_tally_deinit(tally);
}

void perf_tally_deinit(struct perf_tally *tally)
{
	vec_deinit(&tally->rows);
	index_deinit(&tally->index);
}
