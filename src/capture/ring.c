#include "capture/ring.h"

#include <sys/mman.h>
#include <unistd.h>

bool rings_add(ring_vec *rings, int fd, size_t size)
{
	size_t page = sysconf(_SC_PAGESIZE);
	uint8_t *memory = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return false;
	vec_push(rings, {.header = (void *)memory, .data = memory + page, .size = size});
	return true;
}

void rings_deinit(ring_vec *rings)
{
	vec_each (ring, rings) {
		munmap(ring->header, sysconf(_SC_PAGESIZE) + ring->size);
		vec_deinit(&ring->joined);
	}
	vec_deinit(rings);
}

static void peek(struct ring *ring, const struct perf_layout *layout)
{
	if (ring->tail == ring->head)
		return;
	/* Records are aligned, so a header never wraps. */
	size_t offset = ring->tail & (ring->size - 1), to_end = ring->size - offset;
	const uint8_t *start = ring->data + offset;
	struct perf_event_header header;
	memcpy(&header, start, sizeof(header));
	if (header.size > to_end) {
		ring->joined.count = 0;
		buffer_add(&ring->joined, start, to_end);
		buffer_add(&ring->joined, ring->data, header.size - to_end);
		start = ring->joined.at;
	}
	struct bytes body = {start + sizeof(header), header.size - sizeof(header)};
	ring->next = (struct perf_record){header.type, header.misc, cursor_over(body, false)};
	ring->next_size = header.size;
	ring->next_time = perf_record_time(layout, &ring->next);
}

/* NULL once every ring has given what was due. */
static struct ring *earliest(ring_vec *rings)
{
	struct ring *best = NULL;
	bool any_due = false;
	vec_each (ring, rings) {
		any_due |= ring->tail < ring->due;
		if (ring->tail != ring->head && (!best || ring->next_time < best->next_time))
			best = ring;
	}
	return any_due ? best : NULL;
}

void rings_drain(ring_vec *rings, const struct perf_layout *layout,
                 void (*take)(void *context, const struct perf_record *record), void *context)
{
	/*
	 * What led to a record, such as the mapping that a sample is in, was written before it, on
	 * whichever CPU. So all that the first pass's records depend on shows in the second.
	 */
	vec_each (ring, rings)
		ring->due = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
	vec_each (ring, rings) {
		ring->head = __atomic_load_n(&ring->header->data_head, __ATOMIC_ACQUIRE);
		peek(ring, layout);
	}
	for (struct ring *ring; (ring = earliest(rings));) {
		take(context, &ring->next);
		ring->tail += ring->next_size;
		__atomic_store_n(&ring->header->data_tail, ring->tail, __ATOMIC_RELEASE);
		peek(ring, layout);
	}
}
