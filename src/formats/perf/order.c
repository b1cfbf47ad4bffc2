#include "formats/perf/order.h"

#include "base/sorted.h"

/* perf's rounds are far smaller. Without them, order is given up before memory is. */
enum { UNPACKED_LIMIT = 1 << 30 };

enum { SMALL_RECORD = 512, FETCHED_AHEAD = 3072, CACHE_LINE = 64 };

struct waiting {
	uint64_t time, place;
	uint32_t event;
};

struct queue {
	struct perf_stream *stream;
	struct perf_visitor *visitor;
	VEC(struct waiting) records;
	bool is_shuffled;
	uint64_t previous; /* the time of the record before */
	uint64_t latest;   /* of all times so far */
	uint64_t settled;  /* no record still to come is earlier */
};

static struct error *visit(struct queue *queue, const struct perf_record *record, uint32_t event,
                           uint64_t place)
{
	struct error *error = queue->visitor->visit(queue->visitor, record, event);
	if (!error)
		return NULL;
	return error_wrap(error, "offset %ju%s", (uintmax_t)(place & ~PLACE_UNPACKED),
	                  place & PLACE_UNPACKED ? " of the unpacked records" : "");
}

/* An unwinder reads a copied stack here and there, which the processor cannot foresee. */
static void fetch_ahead(const struct perf_record *record)
{
	size_t size = record->body.size;
	for (size_t at = 0; size > SMALL_RECORD && at < MIN(size, FETCHED_AHEAD); at += CACHE_LINE)
		__builtin_prefetch(record->body.start + at);
}

static struct error *visit_up_to(struct queue *queue, uint64_t time)
{
	if (queue->is_shuffled)
		vec_sort_by(&queue->records, time);
	queue->is_shuffled = false;
	size_t kept = 0;
	uint64_t oldest[2] = {UINT64_MAX, UINT64_MAX};
	vec_each (waiting, &queue->records) {
		if (waiting->time <= time) {
			struct perf_record record;
			perf_stream_at(queue->stream, waiting->place, &record);
			fetch_ahead(&record);
			TRY(visit(queue, &record, waiting->event, waiting->place));
			continue;
		}
		uint64_t *place = &oldest[(waiting->place & PLACE_UNPACKED) != 0];
		*place = MIN(*place, waiting->place);
		queue->records.at[kept++] = *waiting;
	}
	queue->records.count = kept;
	perf_stream_release(queue->stream, oldest[0], oldest[1]);
	return NULL;
}

static void add(struct queue *queue, const struct perf_header *header,
                const struct perf_record *record)
{
	uint32_t event = perf_header_event_of(header, record);
	const struct perf_layout *layout = event == NO_ID ? NULL : &header->events.at[event].layout;
	/* Unless mappings have times too, the file's order is the best that there is. */
	uint64_t time =
	        layout && layout->sample_id_all ? perf_record_time(layout, record) : UNKNOWN;
	if (time == UNKNOWN)
		time = queue->previous;
	queue->is_shuffled |= time < queue->latest;
	queue->latest = MAX(queue->latest, time);
	queue->previous = time;
	vec_push(&queue->records, {time, queue->stream->place, event});
}

/* In a round perf empties each CPU's buffer once, so none can lag by more than a round. */
static struct error *visit_all(struct queue *queue, const struct perf_header *header)
{
	for (;;) {
		struct perf_record record;
		TRY(perf_stream_next(queue->stream, &record));
		if (!record.type)
			return visit_up_to(queue, UINT64_MAX);
		if (record.type < RECORD_ATTR) {
			add(queue, header, &record);
		} else if (record.type == RECORD_FINISHED_ROUND) {
			TRY(visit_up_to(queue, queue->settled));
			queue->settled = queue->latest;
		} else {
			TRY(visit(queue, &record, NO_ID, queue->stream->place));
		}
		if (queue->stream->unpacked.count > UNPACKED_LIMIT)
			TRY(visit_up_to(queue, UINT64_MAX));
	}
}

struct error *perf_visit_in_order(struct perf_stream *stream, const struct perf_header *header,
                                  struct perf_visitor *visitor)
{
	struct queue queue = {.stream = stream, .visitor = visitor};
	struct error *error = visit_all(&queue, header);
	vec_deinit(&queue.records);
	return error;
}
