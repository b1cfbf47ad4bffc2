/* From a runtime address to its unwind rule and its location in the profile. */
#pragma once

#include "process/converter.h"

/** Looks up the addresses of one stack. */
struct site_finder {
	struct converter *converter;
	struct process *process;
	bool trusted; /* someone else followed the stack, so take each address for a frame */
	const struct register_layout *layout; /* unless trusted */
	const struct mapping *latest;         /* callers are mostly in their callee's binary */
};

/** A walk's `site_at`, for a struct site_finder. */
struct site site_in_process(void *context, uint64_t pc, enum pc_kind kind);
struct site site_in_kernel(struct converter *converter, uint64_t pc, enum pc_kind kind);
/** The location of time in the kernel that the sampler cannot place. */
uint32_t location_of_system_call(struct converter *converter);
uint32_t location_of_counting(struct converter *converter);
/** Adds a location, which is named by the time that the converter has settled. */
uint32_t location_in_object(struct converter *converter, struct object *object, uint64_t address);
