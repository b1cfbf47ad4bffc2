/* Ways to lose calls and time. Each prints the nanoseconds of CPU time that it spent spinning. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNCOUNTED __attribute__((no_instrument_function))

enum { THREADS = 4, CALLS = 500000, SPIN_NS = 150000000, STEPS = 100000 };

void library_work(long steps);
void moncontrol(int on);

static _Thread_local volatile long sink;
static volatile sig_atomic_t handled;

APART void tiny(void)
{
	sink++;
}

APART void call_tiny(long calls)
{
	for (long i = 0; i < calls; i++)
		tiny();
	sink++;
}

APART void own_work(long steps)
{
	for (long i = 0; i < steps; i++)
		sink++;
}

static UNCOUNTED long thread_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * 1000000000 + now.tv_nsec;
}

static UNCOUNTED void spin(void (*work)(long steps), long ns)
{
	long start = thread_ns();
	while (thread_ns() - start < ns)
		work(STEPS);
	dprintf(STDOUT_FILENO, "%ld\n", thread_ns() - start);
}

static void *count(void *unused)
{
	call_tiny(CALLS);
	return unused;
}

static void *spin_with_signals_blocked(void *unused)
{
	sigset_t all;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	spin(own_work, SPIN_NS / 2);
	return unused;
}

APART UNCOUNTED void uncounted_work(long steps)
{
	for (long i = 0; i < steps; i++)
		sink++;
}

static UNCOUNTED void *spin_uncounted(void *unused)
{
	spin(uncounted_work, SPIN_NS / 2);
	return unused;
}

static void *count_once(void *unused)
{
	call_tiny(1);
	return unused;
}

static void run_threads(void *(*run)(void *unused))
{
	pthread_t threads[THREADS];
	for (int i = 0; i < THREADS; i++)
		pthread_create(&threads[i], NULL, run, NULL);
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void handle(int signal)
{
	(void)signal;
	call_tiny(1);
	handled++;
}

static void count_under_signals(void)
{
	signal(SIGALRM, handle);
	setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
	long calls = 0;
	for (; handled < 200; calls += 1000)
		call_tiny(1000);
	signal(SIGALRM, SIG_IGN);
	printf("%ld\n", calls + handled);
}

static int compare(const void *left, const void *right)
{
	sink++;
	return *(const char *)left - *(const char *)right;
}

static int use_plugins(char **words)
{
	for (; *words; words += 3) {
		void *plugin = dlopen(words[0], RTLD_NOW);
		void (*work)(long) = plugin ? (void (*)(long))dlsym(plugin, words[1]) : NULL;
		if (!work)
			return 1;
		for (long calls = strtol(words[2], NULL, 10); calls > 0; calls--)
			work(1);
		dlclose(plugin);
	}
	return 0;
}

static void work_and_end(const char *how)
{
	call_tiny(CALLS);
	spin(own_work, SPIN_NS);
	if (strcmp(how, "_exit") == 0)
		_exit(0);
	if (strcmp(how, "kill") == 0)
		raise(SIGKILL);
	exit(0);
}

#define IS(name) (strcmp(words[1], name) == 0)

int main(int word_count, char **words)
{
	if (word_count < 2)
		return 2;
	if (IS("threads")) {
		run_threads(count);
	} else if (IS("blocked")) {
		run_threads(spin_with_signals_blocked);
	} else if (IS("uncounted")) {
		run_threads(spin_uncounted);
	} else if (IS("many")) {
		for (int i = 0; i < 250; i++)
			run_threads(count_once);
	} else if (IS("signals")) {
		count_under_signals();
	} else if (IS("library")) {
		spin(library_work, SPIN_NS);
	} else if (IS("callback")) {
		char letters[] = "profiler";
		qsort(letters, strlen(letters), 1, compare);
		printf("%ld\n", sink);
	} else if (IS("plugins")) {
		return use_plugins(words + 2);
	} else if (IS("pause")) {
		call_tiny(1);
		moncontrol(0);
		call_tiny(10);
		moncontrol(1);
		call_tiny(100);
	} else if (IS("again")) {
		call_tiny(7);
		execl(words[0], words[0], "pause", NULL);
	} else if (IS("fork") || IS("exec")) {
		call_tiny(1);
		if (fork() == 0) {
			if (IS("exec"))
				execl(words[0], words[0], "exit", NULL);
			work_and_end("_exit");
		}
		wait(NULL);
		call_tiny(1);
	} else {
		work_and_end(words[1]);
	}
	return 0;
}
