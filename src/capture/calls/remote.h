/* Makes a thread that is in a ptrace stop run a little, and waits for it. */
#pragma once

#include "arch/tracee.h"
#include "capture/seize.h"

/**
 * Resumes the thread with a ptrace request, and gives the signal of its next stop. 0 means that
 * the thread is ending, whose report is left for the recorder's loop.
 */
int remote_run(pid_t tid, int request);
/** Gives the mask that the thread had. */
uint64_t remote_block_signals(pid_t tid, uint64_t mask);

/** A thread on loan, to make system calls in its process. Should we die, it goes back by itself. */
struct remote {
	const struct tracee_access *tracee;
	pid_t tid;
	int memory;    /* its /proc/TID/mem */
	uint64_t gate; /* where the tracee's `gate` lies in it */

	/* Set by the first call. */
	struct thread_state state;
	uint64_t signal_mask, frame;
};

/** Gives the call's result; on failure, -1 with errno set. */
int64_t remote_call(struct remote *remote, struct system_call call);
/** Maps room for code just there, if nothing is in the way. */
bool remote_map_code(struct remote *remote, uint64_t address, uint64_t size);
bool remote_write(const struct remote *remote, uint64_t address, struct bytes bytes);
/** Gives the thread back as it was. */
void remote_deinit(struct remote *remote);
DEFINE_DEINIT(remote_deinit, struct remote)
