/*
 * To a system call, a ptrace stop is a signal: some waits fail with EINTR, and long transfers come
 * back short. This undoes both, so that the program sees neither.
 */
#pragma once

#include "arch/thread_state.h"
#include "base/vec.h"

/** Makes a call that failed with EINTR start again, unless a signal handler runs first. */
void interrupted_restart(pid_t tid, struct thread_state *state);

/** Whether a thread that sleeps in this call can be stopped without sleeping longer for it. */
bool interrupted_keeps_deadline(uint32_t pid, const struct system_call *call);

/** Whether the call has little to do but wait. */
bool interrupted_only_waits(const struct system_call *call);

/** The timeout of a wait for events that starts afresh when the call does; otherwise 0. */
int interrupted_timeout_ms(const struct system_call *call);

/** The rest of a read or write that a stop has cut short. */
struct transfer;

/** NULL if nothing was cut short. Otherwise the thread now stands before the rest. */
struct transfer *transfer_begin(pid_t tid, const struct thread_state *state);
/** For each system-call stop that follows. False once there is nothing more to do. */
bool transfer_step(struct transfer *transfer, pid_t tid);
/** At any stop: the thread returns from its own call, with the sum. This frees the transfer. */
void transfer_end(struct transfer *transfer, pid_t tid);
