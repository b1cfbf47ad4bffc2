/* usage: stacks KIND [NUMBER]. The time is spent in a leaf, on a stack of that kind. */
#include <alloca.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "burn.h"

enum { WORK = 400 };

APART void leaf(void)
{
	BURN(WORK);
}

APART void recurse(long depth) /* NOLINT(misc-no-recursion) */
{
	volatile char room[240];
	room[0] = 1;
	if (depth > 1)
		recurse(depth - 1);
	else
		leaf();
	room[1] = room[0];
}

/* The room is never touched, so most of it has no pages. */
APART void large_frame(long size)
{
	volatile char *room = alloca(size + 1);
	leaf();
	room[0] = 1;
}

APART void spin(long steps)
{
	while (steps--)
		__asm__ volatile("");
}

APART void untouched_buffer(long steps)
{
	volatile char room[24000];
	room[0] = 1;
	spin(steps);
	room[1] = room[0];
}

APART void touched_buffer(long steps)
{
	volatile char room[6000];
	room[0] = room[sizeof(room) / 2] = 1;
	spin(steps);
	room[1] = room[0];
}

/* The two take equal time, in turns that are shorter than a period and uneven. */
APART void two_buffers(long unused)
{
	(void)unused;
	for (long turn = 0; milliseconds_of(CLOCK_THREAD_CPUTIME_ID) < 2 * WORK; turn++) {
		long steps = 100000 + turn * 7919 % 100000;
		untouched_buffer(steps);
		touched_buffer(steps);
	}
}

APART void handler(int number)
{
	(void)number;
	leaf();
	NO_TAIL_CALL();
}

APART void get_signal(long own_stack)
{
	static char stack[1 << 16];
	sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof(stack)}, NULL);
	sigaction(
	        SIGUSR1,
	        &(struct sigaction){.sa_handler = handler, .sa_flags = own_stack ? SA_ONSTACK : 0},
	        NULL);
	raise(SIGUSR1);
	NO_TAIL_CALL();
}

APART void do_nothing(int number)
{
	(void)number;
}

APART void signal_storm(long unused)
{
	(void)unused;
	signal(SIGUSR1, do_nothing);
	while (milliseconds_of(CLOCK_THREAD_CPUTIME_ID) < WORK)
		raise(SIGUSR1);
}

APART _Noreturn void finish(void)
{
	leaf();
	_exit(0);
}

APART void ends_in_call(long unused)
{
	(void)unused;
	finish();
}

APART void read_clock(long unused)
{
	(void)unused;
	for (double end = milliseconds_of(CLOCK_THREAD_CPUTIME_ID) + WORK;
	     milliseconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)
		for (int i = 0; i < 10000; i++)
			milliseconds_of(CLOCK_MONOTONIC);
}

APART void shallow_part(void)
{
	BURN(WORK);
}

APART void mixed(long depth)
{
	shallow_part();
	recurse(depth);
	NO_TAIL_CALL();
}

APART void brief_leaf(void)
{
	BURN(4);
}

APART void long_leaf(void)
{
	BURN(16);
}

APART void plunge(long depth, void (*bottom)(void)) /* NOLINT(misc-no-recursion) */
{
	if (depth > 1)
		plunge(depth - 1, bottom);
	else
		bottom();
	NO_TAIL_CALL();
}

/* Both stacks are beyond perf_event's copy, but only one is dear to read. */
APART void alternate(long depth)
{
	for (int i = 0; i < 40; i++) {
		plunge(depth, brief_leaf);
		volatile char room[100000];
		room[0] = 1;
		long_leaf();
		room[1] = room[0];
	}
}

APART void *thread_main(void *depth)
{
	recurse(*(long *)depth);
	return NULL;
}

APART void in_thread(long depth)
{
	pthread_t thread;
	pthread_create(&thread, NULL, thread_main, &depth);
	pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(long);
	} kinds[] = {{"recurse", recurse},       {"frame", large_frame},   {"signal", get_signal},
	             {"noreturn", ends_in_call}, {"clock", read_clock},    {"mixed", mixed},
	             {"thread", in_thread},      {"alternate", alternate}, {"storm", signal_storm},
	             {"buffers", two_buffers}};
	for (size_t i = 0; argc > 1 && i < sizeof(kinds) / sizeof(*kinds); i++)
		if (strcmp(argv[1], kinds[i].name) == 0)
			kinds[i].run(argc > 2 ? strtol(argv[2], NULL, 10) : 0);
	return 0;
}
