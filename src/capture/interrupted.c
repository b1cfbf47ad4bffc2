#include "capture/interrupted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>
#include <termios.h>

#include "base/file.h"
#include "capture/proc.h"

/* The kernel's own results, which no program ever sees. */
enum { RESTART_FIRST = 512, RESTART_UNLESS_HANDLED = 514, RESTART_LAST = 516 };
enum { LARGEST_TRANSFER = 0x7ffff000, MEMORY_DEVICES = 1, NONE = -1 };
/* Newer than the oldest headers that we build with. */
enum { EPOLL_PWAIT2 = 441 };

void interrupted_restart(pid_t tid, struct thread_state *state)
{
	struct system_call call = thread_state_call(state);
	/* A close that was interrupted has closed. */
	if (call.number == NO_SYSTEM_CALL || call.number == SYS_close || call.result != -EINTR)
		return;
	thread_state_set_result(state, -RESTART_UNLESS_HANDLED, false);
	thread_state_set(tid, state);
}

/* Where a call has a timeout that starts afresh when the call does. */
enum timeout { KEEPS_DEADLINE, MILLISECONDS, POINTER, OF_FILE, ELSEWHERE };

static const struct wait {
	long number;
	enum timeout timeout;
	int argument;
	bool works_too;
} waits[] = {
#ifdef SYS_epoll_wait
        {SYS_poll},
        {SYS_select},
        {SYS_pause},
        {SYS_epoll_wait, MILLISECONDS, 3},
#endif
        {SYS_epoll_pwait, MILLISECONDS, 3},
        {EPOLL_PWAIT2, POINTER, 3},
        {SYS_rt_sigtimedwait, POINTER, 2},
        {SYS_semtimedop, POINTER, 3},
        {SYS_io_getevents, POINTER, 4},
        {SYS_io_uring_enter, ELSEWHERE, .works_too = true},
        {SYS_nanosleep},
        {SYS_clock_nanosleep},
        {SYS_restart_syscall},
        {SYS_futex},
        {SYS_ppoll},
        {SYS_pselect6},
        {SYS_wait4},
        {SYS_waitid},
        {SYS_rt_sigsuspend},
        {SYS_semop},
        {SYS_flock},
        {SYS_fcntl, .works_too = true},
        {SYS_msgrcv, .works_too = true},
        {SYS_mq_timedreceive, .works_too = true},
        {SYS_accept, OF_FILE},
        {SYS_accept4, OF_FILE},
        {SYS_read, OF_FILE, .works_too = true},
        {SYS_readv, OF_FILE, .works_too = true},
        {SYS_recvfrom, OF_FILE, .works_too = true},
        {SYS_recvmsg, OF_FILE, .works_too = true},
        {NO_SYSTEM_CALL, .works_too = true},
};

static struct wait wait_of(const struct system_call *call)
{
	for (size_t i = 0; i < COUNT_OF(waits); i++)
		if (waits[i].number == call->number)
			return waits[i];
	return (struct wait){call->number, ELSEWHERE, .works_too = true};
}

bool interrupted_only_waits(const struct system_call *call)
{
	return !wait_of(call).works_too;
}

static bool reads_without_timeout(uint32_t pid, int their_fd)
{
	AUTO(free) char *path = mem_printf("/proc/%u/fd/%d", pid, their_fd);
	struct stat file;
	if (stat(path, &file) < 0)
		return false;
	/* An eventfd and its like have no type. */
	if (!S_ISSOCK(file.st_mode) && !S_ISCHR(file.st_mode))
		return S_ISFIFO(file.st_mode) || !(file.st_mode & S_IFMT);
	/* Under the old network cgroups, a socket joins those of whoever copies it. */
	AUTO(free) char *groups = file_text("/proc/self/cgroup");
	if (groups && strstr(groups, ":net_"))
		return false;
	AUTO(close) int process = (int)syscall(SYS_pidfd_open, pid, 0);
	AUTO(close) int fd = (int)syscall(SYS_pidfd_getfd, process, their_fd, 0);
	struct termios modes;
	struct timeval timeout;
	if (S_ISCHR(file.st_mode))
		return tcgetattr(fd, &modes) == 0 &&
		       (modes.c_lflag & ICANON || (!modes.c_cc[VTIME] && modes.c_cc[VMIN] == 1));
	return getsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, &(socklen_t){sizeof(timeout)}) ==
	               0 &&
	       !timeout.tv_sec && !timeout.tv_usec;
}

bool interrupted_keeps_deadline(uint32_t pid, const struct system_call *call)
{
	struct wait wait = wait_of(call);
	uint64_t argument = call->arguments[wait.argument];
	switch (wait.timeout) {
	case MILLISECONDS:
		return (int32_t)argument < 0;
	case POINTER:
		return !argument;
	case OF_FILE:
		return reads_without_timeout(pid, (int)argument);
	default:
		return wait.timeout == KEEPS_DEADLINE;
	}
}

int interrupted_timeout_ms(const struct system_call *call)
{
	struct wait wait = wait_of(call);
	return wait.timeout == MILLISECONDS ? (int)call->arguments[wait.argument] : 0;
}

/* When a call goes on to the full size, if nothing interrupts it. */
enum whole_when { ALWAYS, BLOCKING_STREAM, MEMORY_DEVICE, WAITS_FOR_ALL, NOT_TO_PIPE };
enum shape { FLAT, VECTOR, MESSAGE };

/* Arguments go by their positions. A vector is continued piece by piece, with a flat call. */
static const struct kind {
	long number, continued_by;
	enum whole_when when;
	enum shape shape;
	int address, size, flags;
} kinds[] = {
        {SYS_write, SYS_write, BLOCKING_STREAM, FLAT, 1, 2, NONE},
        {SYS_writev, SYS_write, BLOCKING_STREAM, VECTOR, 1, 2, NONE},
        {SYS_pwritev2, SYS_write, BLOCKING_STREAM, VECTOR, 1, 2, 5},
        {SYS_sendto, SYS_sendto, BLOCKING_STREAM, FLAT, 1, 2, 3},
        {SYS_sendmsg, SYS_sendto, BLOCKING_STREAM, MESSAGE, 1, 2, 2},
        {SYS_read, SYS_read, MEMORY_DEVICE, FLAT, 1, 2, NONE},
        {SYS_pread64, SYS_pread64, MEMORY_DEVICE, FLAT, 1, 2, NONE},
        {SYS_readv, SYS_read, MEMORY_DEVICE, VECTOR, 1, 2, NONE},
        {SYS_preadv, SYS_read, MEMORY_DEVICE, VECTOR, 1, 2, NONE},
        {SYS_preadv2, SYS_read, MEMORY_DEVICE, VECTOR, 1, 2, 5},
        {SYS_recvfrom, SYS_recvfrom, WAITS_FOR_ALL, FLAT, 1, 2, 3},
        {SYS_recvmsg, SYS_recvfrom, WAITS_FOR_ALL, MESSAGE, 1, 2, 2},
        {SYS_getrandom, SYS_getrandom, ALWAYS, FLAT, 0, 1, NONE},
        {SYS_sendfile, SYS_sendfile, NOT_TO_PIPE, FLAT, NONE, 3, NONE},
        {SYS_copy_file_range, SYS_copy_file_range, ALWAYS, FLAT, NONE, 4, NONE},
};

struct piece {
	uint64_t address, size;
};
_Static_assert(sizeof(struct piece) == sizeof(struct iovec), "a piece is an iovec");

struct transfer {
	const struct kind *kind;
	struct thread_state saved;
	struct system_call call;
	VEC(struct piece) pieces;
	size_t next;
	uint64_t done;
	bool inside; /* between the stops at a call's entry and at its exit */
};

static void transfer_destroy(struct transfer *transfer)
{
	vec_deinit(&transfer->pieces);
	free(transfer);
}
DEFINE_DESTROY(transfer_destroy, struct transfer)

static bool is_stream_socket(const char *path)
{
	char protocol[32] = "";
	getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return strstr(protocol, "TCP") || equal(protocol, "UNIX-STREAM");
}

static bool would_be_whole(pid_t tid, enum whole_when when, int fd, uint64_t flags)
{
	if (when == ALWAYS)
		return true;
	if (flags & (MSG_DONTWAIT | MSG_PEEK) || (when == WAITS_FOR_ALL && !(flags & MSG_WAITALL)))
		return false;
	AUTO(free) char *path = mem_printf("/proc/%d/fd/%d", tid, fd);
	AUTO(free) char *info = mem_printf("fdinfo/%d", fd);
	struct stat file;
	if (stat(path, &file) < 0)
		return false;
	if (when == MEMORY_DEVICE)
		return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEMORY_DEVICES &&
		       minor(file.st_rdev) < 10; /* /dev/kmsg, above them, gives a line at a time */
	bool fits = when == WAITS_FOR_ALL ? is_stream_socket(path)
	            : when == NOT_TO_PIPE ? !S_ISFIFO(file.st_mode)
	                                  : !S_ISREG(file.st_mode) && !S_ISBLK(file.st_mode);
	return fits && !(proc_field(tid, info, "flags", 8) & O_NONBLOCK);
}

static void read_pieces(struct transfer *transfer, pid_t tid)
{
	const struct kind *kind = transfer->kind;
	const uint64_t *arguments = transfer->call.arguments;
	struct piece given = {kind->address == NONE ? 0 : arguments[kind->address],
	                      arguments[kind->size]};
	if (kind->shape == FLAT) {
		vec_push(&transfer->pieces, given);
		return;
	}
	if (kind->shape == MESSAGE &&
	    !proc_read_memory(tid, given.address + offsetof(struct msghdr, msg_iov), &given,
	                      sizeof(given)))
		return;
	vec_grow(&transfer->pieces, MIN(given.size, IOV_MAX), 0);
	if (!proc_read_memory(tid, given.address, transfer->pieces.at,
	                      transfer->pieces.count * sizeof(given)))
		transfer->pieces.count = 0;
}

/* Gives whether anything is left. */
static bool advance(struct transfer *transfer, uint64_t size)
{
	transfer->done += size;
	for (; transfer->next < transfer->pieces.count; transfer->next++) {
		struct piece *piece = &transfer->pieces.at[transfer->next];
		if (size < piece->size) {
			*piece = (struct piece){piece->address + size, piece->size - size};
			return transfer->done < LARGEST_TRANSFER;
		}
		size -= piece->size;
	}
	return false;
}

static bool call_again(struct transfer *transfer, pid_t tid)
{
	const struct kind *kind = transfer->kind;
	struct piece piece = transfer->pieces.at[transfer->next];
	if (kind->address != NONE)
		transfer->call.arguments[kind->address] = piece.address;
	transfer->call.arguments[kind->size] = MIN(piece.size, LARGEST_TRANSFER - transfer->done);
	struct thread_state state = transfer->saved;
	thread_state_call_again(&state, &transfer->call);
	return thread_state_set(tid, &state);
}

struct transfer *transfer_begin(pid_t tid, const struct thread_state *state)
{
	struct system_call call = thread_state_call(state);
	const struct kind *kind = kinds;
	while (kind < kinds + COUNT_OF(kinds) && kind->number != call.number)
		kind++;
	if (kind == kinds + COUNT_OF(kinds) || call.result <= 0)
		return NULL;

	AUTO(transfer_destroy) struct transfer *transfer = NEW(struct transfer);
	*transfer = (struct transfer){kind, *state, call};
	uint64_t flags = kind->flags == NONE ? 0 : call.arguments[kind->flags];
	/* A flat call has no place for a vector's flags, such as RWF_NOWAIT. */
	if (kind->shape == VECTOR && (int)flags)
		return NULL;
	read_pieces(transfer, tid);
	if (!advance(transfer, call.result) ||
	    !would_be_whole(tid, kind->when, (int)call.arguments[0], flags))
		return NULL;
	if (kind->shape == MESSAGE)
		transfer->call =
		        (struct system_call){.arguments = {call.arguments[0], [3] = flags}};
	transfer->call.number = kind->continued_by;
	return call_again(transfer, tid) ? TAKE(transfer) : NULL;
}

bool transfer_step(struct transfer *transfer, pid_t tid)
{
	struct thread_state state;
	transfer->inside = !transfer->inside;
	if (transfer->inside)
		return true;
	if (!thread_state_get(tid, &state))
		return false;
	int64_t result = thread_state_call(&state).result;
	bool interrupted =
	        result == -EINTR || (-result >= RESTART_FIRST && -result <= RESTART_LAST);
	return (interrupted || (result > 0 && advance(transfer, result))) &&
	       call_again(transfer, tid);
}

void transfer_end(struct transfer *transfer, pid_t tid)
{
	thread_state_set_result(&transfer->saved, (int64_t)transfer->done, true);
	thread_state_set(tid, &transfer->saved);
	transfer_destroy(transfer);
}
