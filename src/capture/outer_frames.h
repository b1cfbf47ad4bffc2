/*
 * A very deep stack takes long to read, so it is read to its root only now and then. The stops in
 * between read its inner frames, and take the outer ones from the last whole reading. Without those
 * stops, one deep moment would be charged with all that ran until the next reading.
 */
#pragma once

#include "base/map.h"
#include "capture/snapshot.h"

/** A stop between two whole readings follows this many frames. */
enum { INNER_FRAMES = 512 };

/** Zero-initialise it. */
struct outer_frames {
	struct map reading_ids; /* by thread id */
	VEC(struct whole_reading) readings;
};

/** Whether a stop of this thread should keep to INNER_FRAMES. */
bool outer_frames_are_recent(const struct outer_frames *outer, uint32_t tid);

/**
 * The stack of the converter's latest walk, which was `snapshot`'s. If that was whole and deep, the
 * next such is due after `rest_ns`. NO_ID for inner frames that do not fit the last whole reading.
 */
uint32_t outer_frames_complete(struct outer_frames *outer, struct converter *converter,
                               struct snapshot *snapshot, uint64_t rest_ns);

void outer_frames_deinit(struct outer_frames *outer);
