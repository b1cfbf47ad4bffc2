/* usage: sleeper sleep|epoll|serve. The first two wait for 0.6 s in all, and work for 0.4 s. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "burn.h"

APART int rest(const char *how, int milliseconds)
{
	struct epoll_event event;
	int result = strcmp(how, "sleep") ? epoll_wait(epoll_create1(0), &event, 1, milliseconds)
	                                  : usleep(milliseconds * 1000);
	NO_TAIL_CALL();
	return result;
}

APART void busy(double milliseconds)
{
	BURN(milliseconds);
}

APART void *old_thread(void *unused)
{
	BURN(1e6);
	return unused;
}

APART void *new_thread(void *unused)
{
	BURN(20);
	return unused;
}

/* One thread works, one keeps starting others, and one waits for the end of standard input. */
static void *start_threads(void *unused)
{
	for (pthread_t thread; pthread_create(&thread, NULL, new_thread, NULL) == 0;)
		pthread_join(thread, NULL);
	return unused;
}

static int serve(void)
{
	pthread_t thread;
	struct epoll_event event = {.events = EPOLLIN};
	int epoll = epoll_create1(0);
	prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
	epoll_ctl(epoll, EPOLL_CTL_ADD, STDIN_FILENO, &event);
	pthread_create(&thread, NULL, old_thread, NULL);
	pthread_create(&thread, NULL, start_threads, NULL);
	puts("ready");
	fflush(stdout);
	return epoll_wait(epoll, &event, 1, -1) != 1;
}

int main(int argc, char **argv)
{
	if (argc != 2 || strcmp(argv[1], "serve") == 0)
		return serve();
	double slept = 0;
	for (int i = 0; i < 10; i++) {
		double start = milliseconds_of(CLOCK_MONOTONIC);
		if (rest(argv[1], 60) != 0)
			return 1;
		slept += milliseconds_of(CLOCK_MONOTONIC) - start;
		busy(40);
	}
	printf("%f\n", slept);
	return 0;
}
