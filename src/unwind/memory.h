/* The sampled thread's memory, as far as it can be had. */
#pragma once

#include "base/cursor.h"

struct thread_memory {
	uint64_t window_address;
	struct bytes window;
	/** Moves the window over the `size` bytes at `address`. NULL if the window is all there is.
	 */
	bool (*move_window)(struct thread_memory *memory, uint64_t address, size_t size);
	/** Set when a read fails. */
	bool missed;
	uint64_t missed_address;
	/** Set when a rule needs what lies below the stack pointer, where no copy reaches. */
	bool needed_red_zone;
};

/** An integer of at most 8 bytes. */
static inline bool thread_memory_read(struct thread_memory *memory, uint64_t address, size_t size,
                                      uint64_t *ret)
{
	uint64_t offset = address - memory->window_address;
	if (offset >= memory->window.size || size > memory->window.size - offset) {
		if (!memory->move_window || !memory->move_window(memory, address, size)) {
			memory->missed = true;
			memory->missed_address = address;
			return false;
		}
		offset = address - memory->window_address;
	}
	struct cursor in = cursor_over(memory->window, false);
	in.position = offset;
	/* A constant size compiles to one load. */
	*ret = size == sizeof(*ret) ? cursor_u64(&in) : cursor_uint(&in, size);
	return true;
}
