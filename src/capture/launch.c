#include "capture/launch.h"

#include <errno.h>
#include <poll.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_command(int socket, char **command, const struct front *front,
                                     bool needs_stdout)
{
	char go;
	if (send(socket, "", 1, MSG_NOSIGNAL) == 1 && read(socket, &go, 1) == 1) {
		if (needs_stdout)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		sigaction(SIGCHLD, &front->first_child_action, NULL);
		sigprocmask(SIG_SETMASK, &front->first_mask, NULL);
		execvp(command[0], command);
		int number = errno;
		send(socket, &number, sizeof(number), MSG_NOSIGNAL);
	}
	_exit(EXIT_OWN_FAILURE);
}

struct error *launch_prepare(struct launch *launch, char **command, const struct front *front,
                             bool needs_stdout)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error_errno("cannot start %s", command[0]);
	pid_t pid = fork();
	struct error *error = pid < 0 ? error_errno("cannot start %s", command[0]) : NULL;
	if (pid <= 0)
		close(ends[0]);
	if (pid == 0)
		become_command(ends[1], command, front, needs_stdout);
	close(ends[1]);
	TRY(error);
	*launch = (struct launch){pid, ends[0], command[0]};
	/* A preloaded library may start threads after fork, which must not be followed. */
	char ready;
	if (read(ends[0], &ready, 1) != 1)
		return error_new("cannot start %s: its process was killed", command[0]);
	return NULL;
}

static struct error *explain(const char *program, int number)
{
	errno = number;
	if (number != ENOENT)
		return error_errno("cannot run %s", program);
	bool exists = access(program, F_OK) == 0;
	if (exists && strchr(program, '/'))
		return error_new("cannot run %s: its interpreter was not found", program);
	struct error *error = error_new("%s: command not found", program);
	return exists ? error_hint(error, "for the file in this folder, write ./%s", program)
	              : error;
}

/* To count calls the process is traced, so a signal that comes before its exec stops it. */
static void pass_on_signals(const struct launch *launch)
{
	enum { PATIENCE_MS = 20 };
	struct pollfd answer = {launch->socket, POLLIN};
	while (poll(&answer, 1, PATIENCE_MS) == 0) {
		siginfo_t stop;
		if (ptrace(PTRACE_GETSIGINFO, launch->pid, NULL, &stop) == 0 &&
		    poll(&answer, 1, 0) == 0)
			ptrace(PTRACE_CONT, launch->pid, NULL, (long)stop.si_signo);
	}
}

struct error *launch_release(struct launch *launch, int *status)
{
	int number = 0;
	/* A successful exec closes the other end. */
	send(launch->socket, "", 1, MSG_NOSIGNAL);
	pass_on_signals(launch);
	if (recv(launch->socket, &number, sizeof(number), MSG_WAITALL) <= 0) {
		close(launch->socket);
		launch->socket = -1;
		return NULL;
	}
	*status = number == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return explain(launch->program, number);
}

void launch_deinit(struct launch *launch)
{
	if (!launch->pid || launch->socket < 0)
		return;
	close(launch->socket);
	kill(launch->pid, SIGKILL);
	waitpid(launch->pid, NULL, __WALL);
}
