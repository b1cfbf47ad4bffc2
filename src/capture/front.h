/*
 * The process that the user started is only a front: its child does the recording. If the front is
 * killed, the recorder can still let go of the program and end the file. And as a signal to the
 * whole process group reaches both, the two can tell it from one that was meant for truprof alone.
 */
#pragma once

#include <signal.h>

#include "base/error.h"

/** It came to the recorder, and the front has not told of it. */
struct unmatched_signal {
	uint64_t since;
	uint32_t count;
};

/** The recorder's view of the front. */
struct front {
	int channel; /* gives the number of each signal that the front gets, and ends with it */
	int signals; /* a signalfd for the recorder's own */
	bool gone;
	/* What the command must start with. */
	sigset_t first_mask;
	struct sigaction first_child_action;
	struct unmatched_signal unmatched[NSIG];
};

/** Forks. In the front it waits, and gives the exit status; in the recorder, *status is -1. */
MUST_USE struct error *front_split(struct front *front, int *status);
void front_deinit(struct front *front);
DEFINE_DEINIT(front_deinit, struct front)

struct received_signal {
	int number; /* 0 if there is none */
	bool by_whole_group;
};

/** The next signal that asks for something, such as SIGINT or SIGTERM. It does not wait. */
struct received_signal front_next_signal(struct front *front);
