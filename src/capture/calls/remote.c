#include "capture/calls/remote.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/proc.h"

enum { HIGHEST_ERRNO = 4095 };

/* A killed first thread is not reported before the others are reaped, so no wait may block. */
static bool peek_at_report(pid_t tid, siginfo_t *ret)
{
	static const struct timespec patience = {0, 20 * NS_PER_MS};
	sigset_t reports;
	sigemptyset(&reports);
	sigaddset(&reports, SIGCHLD);
	for (;;) {
		ret->si_pid = 0;
		if (waitid(P_PID, tid, ret, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0)
			return false;
		if (ret->si_pid)
			return true;
		struct task_status status;
		if (sigtimedwait(&reports, NULL, &patience) < 0 &&
		    (!proc_status(tid, &status) || status.state == 'Z'))
			return false;
	}
}

int remote_run(pid_t tid, int request)
{
	bool missed_stop = false;
	for (long passed = 0; ptrace(request, tid, 0, passed) == 0;) {
		siginfo_t report;
		if (!peek_at_report(tid, &report) || report.si_code != CLD_TRAPPED)
			break;
		int number = report.si_status & 0xff, event = report.si_status >> 8;
		if (event && event != PTRACE_EVENT_STOP)
			break;
		waitid(P_PID, tid, &report, WSTOPPED | WNOHANG | __WALL);
		missed_stop |= event && number != SIGTRAP;
		passed = !event && number == SIGSTOP ? SIGSTOP : 0;
		if (event || passed)
			continue;
		/* The rest of its process has been stopped. It joins them when it is next resumed.
		 */
		if (missed_stop)
			ptrace(PTRACE_INTERRUPT, tid, 0, 0);
		return number;
	}
	return 0;
}

uint64_t remote_block_signals(pid_t tid, uint64_t mask)
{
	uint64_t before = 0;
	ptrace(PTRACE_GETSIGMASK, tid, sizeof(before), &before);
	ptrace(PTRACE_SETSIGMASK, tid, sizeof(mask), &mask);
	return before;
}

bool remote_write(const struct remote *remote, uint64_t address, struct bytes bytes)
{
	errno = EIO; /* for a short write */
	return pwrite(remote->memory, bytes.at, bytes.size, (off_t)address) == (ssize_t)bytes.size;
}

static bool borrow(struct remote *remote)
{
	AUTO(vec_deinit) struct buffer frame = {0};
	if (!thread_state_get(remote->tid, &remote->state) ||
	    ptrace(PTRACE_GETSIGMASK, remote->tid, sizeof(uint64_t), &remote->signal_mask) < 0)
		return false;
	uint64_t address = remote->tracee->make_frame(&remote->state, remote->signal_mask, &frame);
	if (remote_write(remote, address, buffer_bytes(&frame)))
		remote->frame = address;
	return remote->frame;
}

int64_t remote_call(struct remote *remote, struct system_call call)
{
	if ((!remote->frame && !borrow(remote)) ||
	    !remote->tracee->aim(remote->tid, remote->state, remote->gate, remote->frame, &call))
		return -1;
	remote_block_signals(remote->tid, UINT64_MAX);
	for (int stops = 0; stops < 2; stops++) {
		int stop = remote_run(remote->tid, PTRACE_SYSCALL);
		errno = stop ? EPERM : ESRCH; /* a filter may answer the call with a signal */
		if (stop != SYSTEM_CALL_STOP)
			return -1;
	}
	struct tracee_state state;
	if (!remote->tracee->get(remote->tid, &state))
		return -1;
	if (state.call.result >= 0 || state.call.result < -HIGHEST_ERRNO)
		return state.call.result;
	errno = (int)-state.call.result;
	return -1;
}

bool remote_map_code(struct remote *remote, uint64_t address, uint64_t size)
{
	enum { FLAGS = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE };
	struct system_call call = {SYS_mmap, {address, size, PROT_READ | PROT_EXEC, FLAGS, -1}};
	return remote_call(remote, call) == (int64_t)address;
}

void remote_deinit(struct remote *remote)
{
	if (remote->frame) {
		remote_block_signals(remote->tid, remote->signal_mask);
		thread_state_set(remote->tid, &remote->state);
	}
	remote->frame = 0;
}
