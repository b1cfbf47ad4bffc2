#include "capture/front.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

/* If the front has not told of a signal by then, it was sent to the recorder alone. */
#define MATCH_TIME (200 * NS_PER_MS)

/* With the real-time signals, these are what programs send each other. */
static const int watched[] = {SIGINT,    SIGTERM, SIGHUP, SIGQUIT, SIGUSR1,  SIGUSR2, SIGALRM,
                              SIGVTALRM, SIGPROF, SIGIO,  SIGPWR,  SIGWINCH, SIGCHLD};
/* The recorder must neither end nor stop while it holds one of the program's threads. */
static const int held[] = {SIGPIPE, SIGXFSZ, SIGTSTP, SIGTTIN, SIGTTOU};

static sigset_t set_of(const int *numbers, size_t count)
{
	sigset_t set;
	sigemptyset(&set);
	for (size_t i = 0; i < count; i++)
		sigaddset(&set, numbers[i]);
	return set;
}

/* A terminal tells the command of a new size by itself. */
static bool is_request(int number, int code)
{
	return number != SIGCHLD && !(number == SIGWINCH && code == SI_KERNEL);
}

static struct error *relay(pid_t recorder, int channel, const sigset_t *signals, int *ret)
{
	for (;;) {
		siginfo_t info;
		int number = sigwaitinfo(signals, &info), status;
		uint8_t byte = number;
		if (number > 0 && is_request(number, info.si_code) && write(channel, &byte, 1) < 0)
			continue;
		/* As a container's first process, the front inherits orphans too. */
		for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
			if (ended != recorder)
				continue;
			if (WIFSIGNALED(status))
				return error_new("the recorder was ended by a signal: %s",
				                 strsignal(WTERMSIG(status)));
			*ret = WEXITSTATUS(status);
			return NULL;
		}
	}
}

struct error *front_split(struct front *front, int *status)
{
	*front = (struct front){.channel = -1, .signals = -1};
	*status = -1;
	sigset_t signals = set_of(watched, COUNT_OF(watched));
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&signals, number);
	sigprocmask(SIG_BLOCK, &signals, &front->first_mask);
	/* Were SIGCHLD ignored, exit statuses would be lost. */
	sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &front->first_child_action);

	int ends[2];
	if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
		return error_errno("cannot start the recorder");
	/* The front keeps a reading end, so that it never gets SIGPIPE. */
	front->channel = ends[0];
	pid_t recorder = fork();
	if (recorder != 0) {
		struct error *error = recorder < 0 ? error_errno("cannot start the recorder")
		                                   : relay(recorder, ends[1], &signals, status);
		close(ends[1]);
		return error;
	}
	close(ends[1]);
	/* A signal to all processes called truprof must not pass for one to the whole group. */
	prctl(PR_SET_NAME, "tp-recorder");
	sigset_t others = set_of(held, COUNT_OF(held));
	sigprocmask(SIG_BLOCK, &others, NULL);
	front->signals = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	return front->signals < 0 ? error_errno("cannot start the recorder") : NULL;
}

void front_deinit(struct front *front)
{
	close(front->channel);
	close(front->signals);
}

struct received_signal front_next_signal(struct front *front)
{
	uint8_t relayed = 0;
	front->gone |= read(front->channel, &relayed, 1) == 0;
	uint64_t now = clock_now();
	struct unmatched_signal *unmatched = front->unmatched;
	for (struct signalfd_siginfo own; read(front->signals, &own, sizeof(own)) > 0;) {
		/* Only real-time signals queue up. Others that come close together may merge. */
		uint32_t before =
		        (int)own.ssi_signo >= SIGRTMIN ? unmatched[own.ssi_signo].count : 0;
		bool from_own_timer = own.ssi_signo == SIGALRM && own.ssi_code == SI_KERNEL;
		if (is_request((int)own.ssi_signo, own.ssi_code) && !from_own_timer)
			unmatched[own.ssi_signo] = (struct unmatched_signal){now, before + 1};
	}

	int number = relayed;
	for (int i = 1; i < NSIG && !number; i++)
		if (unmatched[i].count && now - unmatched[i].since > MATCH_TIME)
			number = i;
	struct received_signal received = {number, relayed && unmatched[number].count};
	unmatched[number].count -= unmatched[number].count > 0;
	return received;
}
