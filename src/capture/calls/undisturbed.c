#include "capture/calls/undisturbed.h"

#include <errno.h>
#include <sys/ptrace.h>

#include "base/clock.h"
#include "capture/proc.h"

/* How long it had waited at first is not known, but no later stop may start the time afresh. */
static void restart_wait(struct undisturbed *call, pid_t tid, struct thread_state *state)
{
	struct system_call wait = thread_state_call(state);
	int timeout_ms = interrupted_timeout_ms(&wait);
	uint64_t now = clock_now();
	if (timeout_ms > 0 && !call->deadline)
		call->deadline = now + timeout_ms * NS_PER_MS;
	if (timeout_ms <= 0 || now < call->deadline) {
		interrupted_restart(tid, state);
		return;
	}
	call->deadline = 0;
	thread_state_set_result(state, 0, true);
	thread_state_set(tid, state);
}

void undisturbed_stop(struct undisturbed *call, pid_t tid, int signal)
{
	struct thread_state state;
	if (!thread_state_get(tid, &state))
		return;
	if (thread_state_call(&state).result == -EINTR)
		restart_wait(call, tid, &state);
	else if (!call->transfer)
		call->transfer = transfer_begin(tid, &state);
	/* A handler would have cut the call short without us too. */
	if (signal && undisturbed_is_open(call) && proc_catches(tid, signal))
		undisturbed_end(call, tid);
}

void undisturbed_step(struct undisturbed *call, pid_t tid)
{
	struct thread_state state;
	if (call->transfer) {
		if (!transfer_step(call->transfer, tid))
			undisturbed_end(call, tid);
	} else if (thread_state_get(tid, &state)) {
		int64_t result = thread_state_call(&state).result;
		/* A call can be made to start again only from a stop of the other kind. */
		if (result == -EINTR)
			ptrace(PTRACE_INTERRUPT, tid, 0, 0);
		else if (result != -ENOSYS)
			call->deadline = 0;
	}
}

void undisturbed_end(struct undisturbed *call, pid_t tid)
{
	if (call->transfer)
		transfer_end(call->transfer, tid);
	*call = (struct undisturbed){0};
}
