/*
 * usage: storm PLUGIN SIGNALS
 * Threads call, fork, load a library and start threads all at once, under a hail of signals. It
 * prints how often it called `tiny`, and how often it ran the plugin.
 */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static atomic_long *calls, loads, done;
static const char *plugin;

KEPT void tiny(void)
{
	++*calls;
}

KEPT void on_signal(int number)
{
	(void)number;
	tiny();
}

static void *once(void *unused)
{
	tiny();
	return unused;
}

static void start_thread(void)
{
	pthread_t thread;
	CHECK(pthread_create(&thread, NULL, once, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void load(void)
{
	void *library = dlopen(plugin, RTLD_NOW);
	CHECK(library);
	((void (*)(long, void (*)(void)))dlsym(library, "plugin_run"))(1, tiny);
	dlclose(library);
	loads++;
}

static void start_process(void)
{
	pid_t child = fork();
	if (!child) {
		tiny();
		_exit(0);
	}
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void *repeat(void *step)
{
	do
		((void (*)(void))step)();
	while (!done);
	return NULL;
}

int main(int argc, char **argv)
{
	CHECK(argc > 2);
	plugin = argv[1];
	calls = mmap(NULL, sizeof(*calls), PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	signal(SIGUSR1, on_signal);
	void (*const steps[])(void) = {tiny, start_thread, load, start_process};
	enum { COUNT = sizeof(steps) / sizeof(*steps) };
	pthread_t threads[COUNT];
	for (int i = 0; i < COUNT; i++)
		CHECK(pthread_create(&threads[i], NULL, repeat, (void *)steps[i]) == 0);
	for (int i = 0; i < atoi(argv[2]); i++) {
		pthread_kill(threads[i % COUNT], SIGUSR1);
		usleep(200);
	}
	done = 1;
	for (int i = 0; i < COUNT; i++)
		pthread_join(threads[i], NULL);
	printf("%ld %ld\n", (long)*calls, (long)loads);
	return 0;
}
