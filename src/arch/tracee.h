/* What the call counter does to the registers of a thread that it holds in a ptrace stop. */
#pragma once

#include <signal.h>

#include "arch/thread_state.h"
#include "base/buffer.h"

/** How a stub calls the tracer: it sets a word of its table's `spare`, and raises the signal. */
enum { TABLE_RINGING = 0, BELL_SIGNAL = SIGURG };

struct tracee_state {
	uint64_t pc, sp;
	struct system_call call;
	bool native; /* it runs the kind of code that can be patched */
};

/** Each function fails if the thread has been killed. */
struct tracee_access {
	bool (*get)(pid_t tid, struct tracee_state *ret);
	bool (*move)(pid_t tid, uint64_t pc, uint64_t sp);
	bool (*set_table)(pid_t tid, uint64_t address);
	/** At the doorbell, a watched function's arguments lie this far below the stack pointer. */
	uint32_t saved_arguments;
	/** Whether a system call reads or sets the register that leads to the table. */
	bool (*takes_table_register)(const struct system_call *call);
	const char *table_register;
	const char *table_register_function; /* in the C library, which makes this system call: */
	int64_t table_register_call;

	/** Code that makes a system call, then takes all registers back from the stack by itself.
	 */
	struct bytes gate;
	/** Fills in what the gate goes back to. Gives the address on the stack where it belongs. */
	uint64_t (*make_frame)(const struct thread_state *state, uint64_t signal_mask,
	                       struct buffer *frame);
	bool (*aim)(pid_t tid, struct thread_state state, uint64_t gate, uint64_t frame,
	            const struct system_call *call);
};
