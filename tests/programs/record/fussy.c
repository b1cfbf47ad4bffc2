/* usage: fussy KIND ROUNDS. Ends with status 1 at the first EINTR, short count or wrong byte. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { SIZE = 4 << 20, FIRST_PART = 1000001 };

static unsigned char sent[SIZE], received[SIZE];

#define CHECK(holds) check(holds, #holds)
static void check(bool holds, const char *text)
{
	if (!holds) {
		perror(text);
		_exit(1);
	}
}

static void wait_for_events(long rounds)
{
	int epoll = epoll_create1(0);
	struct epoll_event event;
	sigset_t none;
	sigemptyset(&none);
	for (long i = 0; i < rounds; i++) {
		if (fork() == 0)
			_exit(0);
		/* Most of this time is spent entering and leaving the kernel. */
		for (int k = 0; k < 100; k++)
			CHECK(sigtimedwait(&none, NULL, &(struct timespec){0, 1}) < 0 &&
			      errno == EAGAIN);
		double start = milliseconds_of(CLOCK_MONOTONIC);
		CHECK(epoll_wait(epoll, &event, 1, 2) == 0);
		CHECK(milliseconds_of(CLOCK_MONOTONIC) - start >= 2);
		CHECK(wait(NULL) > 0);
	}
}

static void receive(int fd, bool is_socket)
{
	struct iovec parts[] = {{received, FIRST_PART}, {received + FIRST_PART, SIZE - FIRST_PART}};
	if (is_socket)
		CHECK(recvmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 2},
		              MSG_WAITALL) == SIZE);
	for (ssize_t done = 0, got; !is_socket && done < SIZE; done += got) {
		got = read(fd, received + done, SIZE - done);
		CHECK(got > 0);
	}
	CHECK(memcmp(sent, received, SIZE) == 0);
}

APART void transmit(int fd, bool is_socket, long round)
{
	struct iovec parts[] = {
	        {sent, FIRST_PART}, {sent, 0}, {sent + FIRST_PART, SIZE - FIRST_PART}};
	if (round % 2 == 0)
		CHECK((is_socket ? send(fd, sent, SIZE, 0) : write(fd, sent, SIZE)) == SIZE);
	else if (is_socket)
		CHECK(sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0) == SIZE);
	else if (round % 4 == 1)
		CHECK(pwritev2(fd, parts, 3, -1, 0) == SIZE);
	else
		CHECK(writev(fd, parts, 3) == SIZE);
}

static void transfer(bool is_socket, long rounds)
{
	int ends[2], status;
	CHECK((is_socket ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) == 0);
	for (size_t i = 0; i < SIZE; i++)
		sent[i] = i % 251;
	pid_t reader = fork();
	close(ends[reader == 0]);
	for (long i = 0; i < rounds; i++) {
		if (reader == 0)
			receive(ends[0], is_socket);
		else if (i % 8 == 0 && fork() == 0)
			_exit(0); /* its SIGCHLD comes during the transfer */
		else
			transmit(ends[1], is_socket, i);
	}
	if (reader == 0)
		_exit(0);
	CHECK(waitpid(reader, &status, 0) == reader && status == 0);
}

APART void read_random(long rounds)
{
	int fd = open("/dev/urandom", O_RDONLY);
	for (long i = 0; i < rounds; i++) {
		CHECK(read(fd, received, SIZE) == SIZE);
		if (sizeof(long) == 8)
			CHECK(preadv(fd, &(struct iovec){received, SIZE}, 1, 0) == SIZE);
		CHECK(getrandom(received, SIZE, 0) == SIZE);
	}
}

static volatile sig_atomic_t signals_seen;

static void count_signal(int number)
{
	(void)number;
	signals_seen++;
}

static void get_signals(long rounds)
{
	signal(SIGRTMIN, count_signal);
	for (long i = 0; i < rounds; i++)
		raise(SIGRTMIN);
	CHECK(signals_seen == rounds);
}

static void control_job(long rounds)
{
	int status;
	pid_t job = fork();
	if (job == 0)
		BURN(1e6);
	for (long i = 0; i < rounds; i++) {
		usleep(1500);
		kill(job, SIGSTOP);
		CHECK(waitpid(job, &status, WUNTRACED) == job && WSTOPSIG(status) == SIGSTOP);
		kill(job, SIGCONT);
		CHECK(waitpid(job, &status, WCONTINUED) == job && WIFCONTINUED(status));
	}
	kill(job, SIGKILL);
	CHECK(waitpid(job, &status, 0) == job && WTERMSIG(status) == SIGKILL);
}

int main(int argc, char **argv)
{
	CHECK(argc == 3);
	long rounds = strtol(argv[2], NULL, 10);
	if (strcmp(argv[1], "wait") == 0)
		wait_for_events(rounds);
	else if (strcmp(argv[1], "random") == 0)
		read_random(rounds);
	else if (strcmp(argv[1], "signals") == 0)
		get_signals(rounds);
	else if (strcmp(argv[1], "job") == 0)
		control_job(rounds);
	else
		transfer(strcmp(argv[1], "socket") == 0, rounds);
	puts("unharmed");
	return 0;
}
