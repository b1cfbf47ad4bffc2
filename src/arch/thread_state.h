/* The registers of a thread that ptrace has stopped, and the system call that it was in. */
#pragma once

#include <sys/types.h>

#include "arch/registers.h"

/*
 * Only x86-64 shows a tracer enough to undo what a stop does to a system call: aarch64 has by then
 * overwritten the first argument with the result.
 */
#ifdef __x86_64__
enum { CAN_STOP_THREADS = true };
#else
enum { CAN_STOP_THREADS = false };
#endif

struct thread_state {
	uint64_t words[32];
};

enum { NO_SYSTEM_CALL = -1, OTHER_SYSTEM_CALL = -2 };

struct system_call {
	long number; /* a SYS_ value, also for a 32-bit thread; or one of the above */
	uint64_t arguments[6];
	int64_t result;
};

bool thread_state_get(pid_t tid, struct thread_state *ret);
bool thread_state_set(pid_t tid, const struct thread_state *state);
const struct register_layout *thread_state_registers(const struct thread_state *state,
                                                     struct registers *ret);

/** The call that the thread is returning from. */
struct system_call thread_state_call(const struct thread_state *state);
/** With `final`, the kernel will neither run nor restart the call. */
void thread_state_set_result(struct thread_state *state, int64_t result, bool final);
/** Takes a thread that is returning from a call back to its instruction, to make this one. */
void thread_state_call_again(struct thread_state *state, const struct system_call *call);
/** Makes a thread that has just been through exec run `path`, with the same arguments. */
void thread_exec_again(pid_t tid, const char *path);
