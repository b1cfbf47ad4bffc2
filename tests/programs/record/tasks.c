/* usage: tasks KIND. Spreads work over threads and processes, and prints the CPU time it used. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { MOST_THREADS = 200 };

static char *program;

APART void alone(void)
{
	BURN(400);
}

APART void *in_thread(void *milliseconds)
{
	pthread_setname_np(pthread_self(), "helper");
	BURN(*(double *)milliseconds);
	return NULL;
}

static void run_threads(int count, double milliseconds)
{
	pthread_t threads[MOST_THREADS];
	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, in_thread, &milliseconds);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void spread(void)
{
	alone();
	run_threads(4, 100);
}

static void crowd(void)
{
	run_threads(MOST_THREADS, 4);
}

static void brief(void)
{
	for (int i = 0; i < 1000; i++)
		run_threads(1, 0.5);
}

static void become(char *kind)
{
	execl(program, program, kind, NULL);
	abort();
}

APART void after_exec(void)
{
	BURN(200);
}

APART void after_fork(void)
{
	BURN(200);
}

static void family(void)
{
	if (fork() == 0) {
		after_fork();
		become("second");
	}
	alone();
	wait(NULL);
}

static void children(void)
{
	for (int i = 0; i < 1000; i++) {
		if (fork() == 0)
			become("nothing");
		if (i >= 4)
			wait(NULL);
	}
	while (wait(NULL) > 0)
		continue;
}

/* Many times over, as what can go wrong takes microseconds. */
static void *exec_soon(void *unused)
{
	(void)unused;
	static char done[64];
	snprintf(done, sizeof(done), "%s.", getenv("DONE") ? getenv("DONE") : "");
	setenv("DONE", done, 1);
	BURN(3);
	become(strlen(done) < 50 ? "exec" : "second");
	return NULL;
}

static void exec_from_thread(void)
{
	pthread_t thread;
	double long_time = 1e6;
	pthread_create(&thread, NULL, in_thread, &long_time);
	pthread_create(&thread, NULL, exec_soon, NULL);
	in_thread(&long_time);
}

static void print_time(void)
{
	double user = 0, system = 0;
	for (int who = RUSAGE_CHILDREN; who <= RUSAGE_SELF; who++) {
		struct rusage usage;
		getrusage(who, &usage);
		user += (double)usage.ru_utime.tv_sec + (double)usage.ru_utime.tv_usec / 1e6;
		system += (double)usage.ru_stime.tv_sec + (double)usage.ru_stime.tv_usec / 1e6;
	}
	printf("%f %f\n", user, system);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} kinds[] = {{"spread", spread},        {"crowd", crowd},       {"brief", brief},
	             {"family", family},        {"children", children}, {"second", after_exec},
	             {"exec", exec_from_thread}};
	program = argv[0];
	for (size_t i = 0; argc > 1 && i < sizeof(kinds) / sizeof(*kinds); i++) {
		if (strcmp(argv[1], kinds[i].name) == 0) {
			kinds[i].run();
			print_time();
		}
	}
	return 0;
}
