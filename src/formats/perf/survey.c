#include "formats/perf/survey.h"

static void look_for_kernel(struct perf_header *header, const struct perf_layout *layout,
                            const struct perf_record *record, struct perf_kernel *kernel)
{
	struct raw_mapping mapping;
	if (perf_record_mode(record) != PERF_RECORD_MISC_KERNEL ||
	    !perf_record_read_mapping(layout, record, &mapping) ||
	    !starts_with(mapping.path, PERF_KERNEL_PATH))
		return;
	*kernel = (struct perf_kernel){
	        .start = mapping.start,
	        .end = mapping.end < mapping.start ? UINT64_MAX : mapping.end,
	        .anchor = arena_string(&header->arena, mapping.path + strlen(PERF_KERNEL_PATH)),
	        .anchor_address = mapping.offset,
	};
	if (mapping.build_id.size)
		perf_header_set_build_id(header, PERF_KERNEL_PATH, mapping.build_id);
}

struct error *perf_survey(struct perf_stream *stream, struct perf_header *header,
                          struct perf_kernel *ret)
{
	bool is_complete = !header->is_pipe && header->last_time && header->last_time != UNKNOWN;
	uint64_t first = UNKNOWN, last = 0;
	for (struct perf_record record;; perf_stream_release(stream, UINT64_MAX, UINT64_MAX)) {
		TRY(perf_stream_next(stream, &record));
		if (!record.type)
			break;
		if (record.type >= RECORD_ATTR) {
			TRY(error_wrap(perf_header_update(header, &record), "offset %zu",
			               stream->offset));
			continue;
		}
		uint32_t event = perf_header_event_of(header, &record);
		if (event == NO_ID)
			continue;
		const struct perf_layout *layout = &header->events.at[event].layout;
		if (record.type != PERF_RECORD_SAMPLE) {
			look_for_kernel(header, layout, &record, ret);
			continue;
		}
		if (is_complete)
			return NULL;
		uint64_t time = perf_record_time(layout, &record);
		first = MIN(first, time);
		last = MAX(last, time == UNKNOWN ? 0 : time);
	}
	header->first_time = first;
	header->last_time = first == UNKNOWN ? UNKNOWN : last;
	return NULL;
}
