/* usage: waits KIND. Threads that wait, in the ways that a sampler may get wrong. */
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "burn.h"

APART void burst(void)
{
	for (int i = 0; i < 600000; i++)
		__asm__ volatile("");
}

APART void nap(void)
{
	usleep(2000);
	NO_TAIL_CALL();
}

static void bursts(void)
{
	for (int i = 0; i < 400; i++) {
		burst();
		nap();
	}
}

/* A wait with a timeout, which a stop would start afresh. Prints how many took twice as long. */
static void time_out(void)
{
	enum { TIMEOUT_MS = 40 };
	int ends[2], doubled = 0;
	char byte;
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, TIMEOUT_MS * 1000L},
	           sizeof(struct timeval));
	for (int i = 0; i < 25; i++) {
		double start = milliseconds_of(CLOCK_MONOTONIC);
		doubled += read(ends[0], &byte, 1) >= 0 || errno != EAGAIN ||
		           milliseconds_of(CLOCK_MONOTONIC) - start > 2 * TIMEOUT_MS;
	}
	printf("%d\n", doubled);
}

APART void *read_socket(void *unused)
{
	int ends[2];
	char byte;
	socketpair(AF_UNIX, SOCK_STREAM, 0, ends);
	return read(ends[0], &byte, 1) < 0 ? NULL : unused;
}

APART void *read_pipe(void *unused)
{
	int ends[2];
	char byte;
	return pipe(ends) < 0 || read(ends[0], &byte, 1) < 0 ? NULL : unused;
}

static void idle(void)
{
	pthread_t thread;
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	pthread_create(&thread, NULL, read_socket, NULL);
	pthread_create(&thread, NULL, read_pipe, NULL);
	usleep(50000);
	puts("ready");
	fflush(stdout);
	pause();
}

APART void long_nap(void)
{
	usleep(300000);
	NO_TAIL_CALL();
}

static void in_coroutine(void)
{
	static char stack[1 << 16];
	static ucontext_t caller, coroutine;
	getcontext(&coroutine);
	coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof(stack)};
	coroutine.uc_link = &caller;
	makecontext(&coroutine, long_nap, 0);
	swapcontext(&caller, &coroutine);
}

static void in_private(void)
{
	prctl(PR_SET_DUMPABLE, 0);
	long_nap();
}

APART void wait_in_vfork(void)
{
	if (vfork() == 0) {     // NOLINT
		usleep(300000); // NOLINT
		_exit(0);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {{"bursts", bursts},      {"timeout", time_out},
	             {"idle", idle},          {"coroutine", in_coroutine},
	             {"private", in_private}, {"vfork", wait_in_vfork}};
	for (size_t i = 0; argc > 1 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(argv[1], kinds[i].name) == 0)
			kinds[i].run();
	return 0;
}
