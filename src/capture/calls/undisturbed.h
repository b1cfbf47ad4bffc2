/*
 * A traced thread stops even for a signal that it ignores, and for each sample. This keeps those
 * stops from showing in the system call that it was in.
 */
#pragma once

#include "capture/interrupted.h"

/** Zero-initialise it. */
struct undisturbed {
	struct transfer *transfer;
	uint64_t deadline; /* of a wait that has had to start again, or 0 */
};

/** For a stop that is for `signal`, or with 0, for no reason of the program's. */
void undisturbed_stop(struct undisturbed *call, pid_t tid, int signal);
/** For a system-call stop. */
void undisturbed_step(struct undisturbed *call, pid_t tid);
/** The thread returns from its call now. */
void undisturbed_end(struct undisturbed *call, pid_t tid);

/** Whether the thread must stop at system calls. */
static inline bool undisturbed_is_open(const struct undisturbed *call)
{
	return call->transfer || call->deadline;
}
