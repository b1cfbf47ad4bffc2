#include "capture/interrupted.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "capture/proc.h"

/* The kernel's own results, which no program ever sees. */
enum { RESTART_FIRST = 512, RESTART_UNLESS_HANDLED = 514, RESTART_LAST = 516 };
enum { LARGEST_TRANSFER = 0x7ffff000, MEMORY_DEVICES = 1, NONE = -1 };

void interrupted_restart(pid_t tid, struct thread_state *state)
{
	struct system_call call = thread_state_call(state);
	/* A close that was interrupted has closed. */
	if (call.number == NO_SYSTEM_CALL || call.number == SYS_close || call.result != -EINTR)
		return;
	thread_state_set_result(state, -RESTART_UNLESS_HANDLED, false);
	thread_state_set(tid, state);
}

bool interrupted_keeps_deadline(const struct system_call *call)
{
	switch (call->number) {
#ifdef SYS_epoll_wait
	case SYS_poll:
	case SYS_select:
	case SYS_pause:
		return true;
	case SYS_epoll_wait:
#endif
	case SYS_epoll_pwait:
		return (int32_t)call->arguments[3] < 0;
	case SYS_nanosleep:
	case SYS_clock_nanosleep:
	case SYS_restart_syscall:
	case SYS_futex:
	case SYS_ppoll:
	case SYS_pselect6:
	case SYS_wait4:
	case SYS_waitid:
	case SYS_rt_sigsuspend:
	case NO_SYSTEM_CALL:
		return true;
	default:
		return false;
	}
}

int interrupted_timeout_ms(const struct system_call *call)
{
#ifdef SYS_epoll_wait
	if (call->number == SYS_epoll_wait)
		return (int)call->arguments[3];
#endif
	return call->number == SYS_epoll_pwait ? (int)call->arguments[3] : 0;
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
        {SYS_sendto, SYS_sendto, BLOCKING_STREAM, FLAT, 1, 2, 3},
        {SYS_sendmsg, SYS_sendto, BLOCKING_STREAM, MESSAGE, 1, 2, 2},
        {SYS_read, SYS_read, MEMORY_DEVICE, FLAT, 1, 2, NONE},
        {SYS_pread64, SYS_pread64, MEMORY_DEVICE, FLAT, 1, 2, NONE},
        {SYS_readv, SYS_read, MEMORY_DEVICE, VECTOR, 1, 2, NONE},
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
