#include "capture/seize.h"

#include <errno.h>
#include <limits.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>

#include "arch/thread_state.h"
#include "base/file.h"
#include "capture/proc.h"

enum { OPTIONS = PTRACE_O_TRACESYSGOOD | PTRACE_O_TRACEEXEC, PATIENCE_US = 10000 };

struct error *seize_check(pid_t pid)
{
	/* There is no process 0, so only a filter on the call gives another answer. */
	if (ptrace(PTRACE_SEIZE, 0, NULL, NULL) < 0 && errno != ESRCH)
		return error_hint(error_errno("ptrace is refused"),
		                  "in a container, add the capability CAP_SYS_PTRACE");
	/* Reading memory takes the same permission as attaching. */
	char byte;
	if (proc_read_memory(pid, 0, &byte, 1) || errno == EFAULT || errno == EIO || errno == ESRCH)
		return NULL;
	struct error *error = error_errno("ptrace may not attach to process %d", pid);
	AUTO(free) char *scope = file_text("/proc/sys/kernel/yama/ptrace_scope");
	if (scope && scope[0] != '0')
		return error_hint(error,
		                  "kernel.yama.ptrace_scope is %c; set it to 0, or run as root",
		                  scope[0]);
	return error_hint(error, "run as the process's own user, or as root with CAP_SYS_PTRACE");
}

static sigjmp_buf impatient;

static void give_up(int number)
{
	(void)number;
	siglongjmp(impatient, 1);
}

static void set_alarm(long microseconds)
{
	sigset_t alarm;
	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = microseconds}, NULL);
	pthread_sigmask(microseconds ? SIG_UNBLOCK : SIG_BLOCK, &alarm, NULL);
}

/*
 * Attaching waits for an exec to end, and an exec waits until we have collected the threads that it
 * killed while we traced them. The kernel restarts the call after any handler, hence the jump.
 */
static bool seize_with_alarm(pid_t tid)
{
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = give_up}, NULL);
	if (sigsetjmp(impatient, true)) {
		errno = EINTR;
		return false;
	}
	set_alarm(PATIENCE_US);
	int number = ptrace(PTRACE_SEIZE, tid, NULL, (long)OPTIONS) < 0 ? errno : 0;
	set_alarm(0);
	errno = number;
	return !number;
}

bool seize_and_interrupt(struct task_ids *task, bool has_siblings)
{
	pid_t tid = (pid_t)task->tid;
	bool seized = has_siblings ? seize_with_alarm(tid)
	                           : ptrace(PTRACE_SEIZE, tid, NULL, (long)OPTIONS) == 0;
	int number = errno;
	/* It may have been done just as the alarm came. */
	if (ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) == 0)
		return true;
	if (seized) {
		task->tid = task->pid;
		ptrace(PTRACE_INTERRUPT, task->tid, NULL, NULL);
	}
	errno = number;
	return seized;
}

bool seize_costs_privilege(pid_t tid)
{
	AUTO(free) char *link = mem_printf("/proc/%d/exe", tid);
	struct stat file;
	return geteuid() != 0 && stat(link, &file) == 0 &&
	       ((file.st_mode & S_ISUID && file.st_uid != geteuid()) ||
	        (file.st_mode & S_ISGID && file.st_gid != getegid()) ||
	        getxattr(link, "security.capability", NULL, 0) > 0);
}

void seize_restore_privilege(pid_t tid)
{
	AUTO(free) char *link = mem_printf("/proc/%d/exe", tid);
	char path[PATH_MAX] = "";
	if (seize_costs_privilege(tid) && readlink(link, path, sizeof(path) - 1) > 0)
		thread_exec_again(tid, path);
}
