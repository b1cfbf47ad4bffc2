#include "capture/snapshot.h"

#include "base/clock.h"
#include "capture/maps.h"
#include "capture/proc.h"

/* Most stacks are small, and the thread waits; so the window starts small and grows. */
enum { FIRST_WINDOW = 4 << 10, LARGEST_WINDOW = 64 << 10, RED_ZONE = 128 };

struct live_memory {
	struct thread_memory memory;
	uint32_t tid;
	uint64_t near_start, near_end;
	bool went_far;
	size_t next_size;
	uint8_t bytes[LARGEST_WINDOW];
};

static bool move_window(struct thread_memory *memory, uint64_t address, size_t size)
{
	struct live_memory *live = (struct live_memory *)memory;
	bool near = address >= live->near_start && address + size <= live->near_end;
	live->went_far |= !near;
	/* A frame's registers are not read in order of address. */
	uint64_t start = address - MIN(address % FIRST_WINDOW, RED_ZONE);
	/* Go's scheduler and Haskell's chunks lead elsewhere, where little may be needed. */
	if (start - memory->window_address > memory->window.size + LARGEST_WINDOW)
		live->next_size = FIRST_WINDOW;
	size_t wanted = near ? MIN(live->next_size, live->near_end - start) : live->next_size;
	live->next_size = MIN(2 * live->next_size, LARGEST_WINDOW);
	memory->window_address = start;
	memory->window =
	        (struct bytes){live->bytes, proc_read_some(live->tid, start, live->bytes, wanted)};
	return address - start + size <= memory->window.size;
}

void snapshot_walk(struct snapshot *snapshot, struct converter *converter, struct reach near)
{
	struct raw_sample *sample = &snapshot->sample;
	uint64_t stack_pointer = sample->registers.value[sample->layout->stack_pointer];
	struct live_memory live;
	live.memory = (struct thread_memory){.move_window = move_window};
	live.tid = sample->task.tid;
	live.near_start = stack_pointer - RED_ZONE;
	live.near_end = stack_pointer + MIN(near.size, near.hole - stack_pointer);
	live.went_far = false;
	live.next_size = FIRST_WINDOW;
	sample->memory = &live.memory;
	sample->time = clock_now();

	snapshot->end = converter_walk(converter, sample);
	snapshot->remapped =
	        converter->met_unmapped && maps_refresh(converter, sample->task) != MAPS_UNCHANGED;
	if (snapshot->remapped)
		snapshot->end = converter_walk(converter, sample);
	snapshot->went_far = live.went_far || live.memory.needed_red_zone;
	sample->memory = NULL;
}
