/* The ways in which threads, processes and libraries come and go. */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../src/base/arc_table.h"
#include "common.h"

KEPT void tiny(void)
{
	__asm__ volatile("");
}

KEPT void *call_often(void *count)
{
	for (long i = 0; i < (long)count; i++)
		tiny();
	return NULL;
}

static void run_threads(int threads, long count)
{
	pthread_t ids[threads];
	for (int i = 0; i < threads; i++)
		CHECK(pthread_create(&ids[i], NULL, call_often, (void *)count) == 0);
	for (int i = 0; i < threads; i++)
		pthread_join(ids[i], NULL);
}

static void wait_for(pid_t child)
{
	int status;
	CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void case_threads(char **arguments)
{
	for (int round = atoi(arguments[0]); round > 0; round--)
		run_threads(atoi(arguments[1]), atol(arguments[2]));
}

static char *const thousand[] = {"lives", "threads", "1", "1", "1000", NULL};

static void *exec_self(void *unused)
{
	call_often((void *)1000);
	execv("/proc/self/exe", thousand);
	return unused;
}

/* Each step makes 1,000 calls. */
static void case_children(char **arguments)
{
	call_often((void *)1000);
	pid_t children[2], child;
	for (int i = 0; i < 2; i++)
		if (!(children[i] = fork())) {
			run_threads(1, 1000);
			_exit(arguments[0] != NULL);
		}
	wait_for(children[0]);
	wait_for(children[1]);
	CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, thousand, environ) == 0);
	wait_for(child);
	pthread_t thread;
	pthread_create(&thread, NULL, exec_self, NULL);
	pause();
}

/* Children are killed at every stage of their start. */
static void case_kills(char **arguments)
{
	for (int i = 0; i < atoi(arguments[0]); i++) {
		pid_t child;
		char *const command[] = {"lives", "sleeps", NULL};
		CHECK(posix_spawn(&child, "/proc/self/exe", NULL, NULL, command, environ) == 0);
		usleep(i * i);
		kill(child, SIGKILL);
		waitpid(child, NULL, 0);
		tiny();
	}
}

static void case_sleeps(char **arguments)
{
	while (arguments)
		pause();
}

static void case_ends(char **arguments)
{
	call_often((void *)1000);
	if (atoi(arguments[0]))
		raise(atoi(arguments[0]));
	_exit(0);
}

static Lmid_t namespace = LM_ID_BASE;

static void run_plugin(const char *path, long count)
{
	void *library = dlmopen(namespace, path, RTLD_LAZY);
	CHECK(library);
	((void (*)(long, void (*)(void)))dlsym(library, "plugin_run"))(count, tiny);
	dlclose(library);
}

static void case_plugins(char **arguments)
{
	sigset_t all;
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	for (int round = 0; round < 3; round++) {
		run_plugin(arguments[0], 100);
		run_plugin(arguments[1], 2000);
	}
}

static void case_namespaces(char **arguments)
{
	namespace = LM_ID_NEWLM;
	case_plugins(arguments);
}

static void case_hides(char **arguments)
{
	run_plugin(arguments[0], 10);
	CHECK(prctl(PR_SET_DUMPABLE, 0) == 0);
	run_plugin(arguments[0], 10);
}

static pthread_barrier_t all_there;

static void *meet(void *count)
{
	pthread_barrier_wait(&all_there);
	return call_often(count);
}

static void case_meets(char **arguments)
{
	int count = atoi(arguments[0]);
	pthread_t ids[count];
	pthread_barrier_init(&all_there, NULL, count);
	for (int i = 0; i < count; i++)
		CHECK(pthread_create(&ids[i], NULL, meet, (void *)1000) == 0);
	for (int i = 0; i < count; i++)
		pthread_join(ids[i], NULL);
}

/* It goes on until its input ends, and tells when it has begun and when it is done. */
static void case_outlives(char **arguments)
{
	run_plugin(arguments[0], 10);
	printf("%d\n", getppid());
	fflush(stdout);
	CHECK(getchar() == EOF);
	run_threads(4, 1000000);
	run_plugin(arguments[0], 10);
	pid_t child = fork();
	if (!child)
		exec_self(NULL);
	wait_for(child);
	puts("done");
}

/* Four billion calls take too long, so this winds its own counter forward. */
static void case_wraps(char **arguments)
{
	call_often((void *)12345);
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];
	while (fgets(line, sizeof(line), maps) && !strstr(line, "truprof-calls"))
		;
	struct arc_table *table = (void *)strtoull(line, NULL, 16);
	for (uint32_t i = 0; i < arc_table_size(table); i++)
		if (table->arcs[i].count == 12345)
			table->arcs[i].count = UINT32_MAX;
	call_often((void *)atol(arguments[0]));
	fclose(maps);
}

/* A signal that is ignored must neither cut a wait or a write short, nor put off a timeout. */
static void case_waits(char **arguments)
{
	static char data[1 << 20];
	int ends[2];
	CHECK(pipe2(ends, 0) == 0);
	if (!fork()) {
		close(ends[1]);
		fcntl(ends[0], F_SETFL, O_NONBLOCK);
		while (read(ends[0], data, 1 << 15) != 0 && kill(getppid(), SIGWINCH) == 0)
			usleep(2000);
		_exit(0);
	}
	struct epoll_event event;
	CHECK(epoll_wait(epoll_create1(0), &event, 1, atoi(arguments[0])) == 0);
	CHECK(write(ends[1], data, sizeof(data)) == sizeof(data));
}

static void case_stops(char **arguments)
{
	int status;
	pid_t child = fork();
	if (!child) {
		raise(SIGSTOP);
		case_ends(arguments);
	}
	CHECK(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status));
	usleep(50000);
	CHECK(waitpid(child, &status, WNOHANG) == 0);
	kill(child, SIGCONT);
	wait_for(child);
}

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	CASE(threads)
	CASE(children)
	CASE(kills)
	CASE(sleeps)
	CASE(ends)
	CASE(plugins)
	CASE(namespaces)
	CASE(hides)
	CASE(meets)
	CASE(outlives)
	CASE(wraps)
	CASE(waits)
	CASE(stops)
	return 2;
}
