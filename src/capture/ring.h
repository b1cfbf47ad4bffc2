/* perf_event's ring buffers, one for each CPU, read as one stream in order of time. */
#pragma once

#include "base/buffer.h"
#include "process/perf_record.h"

struct ring {
	struct perf_event_mmap_page *header;
	const uint8_t *data;
	size_t size;
	uint64_t tail, head;
	uint64_t due;            /* records before this are taken in the current round */
	struct perf_record next; /* at the tail, unless that is the head */
	size_t next_size;
	uint64_t next_time;
	struct buffer joined; /* a record that wraps round the end */
};

typedef VEC(struct ring) ring_vec;

/** `size` is a power of two. False, with errno, if the memory cannot be had. */
bool rings_add(ring_vec *rings, int fd, size_t size);
void rings_deinit(ring_vec *rings);

/** Passes on all records that are there now. */
void rings_drain(ring_vec *rings, const struct perf_layout *layout,
                 void (*take)(void *context, const struct perf_record *record), void *context);
