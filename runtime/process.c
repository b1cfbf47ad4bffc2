/* What the start-up code of a -pg program calls, and the life of its processes and threads. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/gmon.h>
#include <unistd.h>

#include "runtime.h"

enum { FEW_PROCESSES = 16 };

struct tpg_process tpg_process;
bool tpg_counting;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t thread_key;
static struct tpg_text text;
static bool is_ready, has_ended;

static _Thread_local bool is_inside, has_joined, holds_for_fork;
static _Thread_local struct tpg_guard fork_guard;

bool tpg_enter(struct tpg_guard *guard)
{
	if (is_inside)
		return false;
	guard->saved_errno = errno;
	tpg_set_signal_mask(SIG_SETMASK, &(uint64_t){UINT64_MAX}, &guard->signals);
	is_inside = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &guard->cancel_state);
	pthread_mutex_lock(&lock);
	return true;
}

void tpg_leave(const struct tpg_guard *guard)
{
	pthread_mutex_unlock(&lock);
	is_inside = false;
	pthread_setcancelstate(guard->cancel_state, NULL);
	tpg_set_signal_mask(SIG_SETMASK, &guard->signals, NULL);
	errno = guard->saved_errno;
}

void tpg_complain(const char *what, const char *path)
{
	dprintf(STDERR_FILENO, "truprof: %s %s: %m\n", what, path);
}

static void join(struct tpg_guard *guard)
{
	if (has_joined)
		return;
	has_joined = true;
	pthread_setspecific(thread_key, &has_joined);
	tpg_sampler_start_thread(&guard->signals);
}

void tpg_join(void)
{
	struct tpg_guard guard;
	if (!tpg_process.started || !tpg_enter(&guard))
		return;
	join(&guard);
	tpg_leave(&guard);
}

/* If a later destructor makes a counted call, the thread joins again, and this runs again. */
static void end_thread(void *unused)
{
	(void)unused;
	struct tpg_guard guard;
	if (!tpg_enter(&guard))
		return;
	tpg_sampler_stop_thread();
	tpg_tables_release();
	has_joined = false;
	tpg_leave(&guard);
}

static uint32_t new_process_number(void)
{
	return __atomic_add_fetch(&tpg_store_header()->processes, 1, __ATOMIC_RELAXED);
}

static void before_fork(void)
{
	holds_for_fork = tpg_enter(&fork_guard);
}

static void after_fork(void)
{
	if (holds_for_fork)
		tpg_leave(&fork_guard);
}

static void after_fork_in_child(void)
{
	tpg_process.number = new_process_number();
	tpg_tables_forget();
	tpg_objects_forget();
	tpg_sampler_forget();
	has_joined = false;
	join(&fork_guard);
	after_fork();
}

/** As in glibc, GMON_OUT_PREFIX gives each process a file of its own. NULL if it is not set. */
static const char *own_path(const char *suffix)
{
	static char path[PATH_MAX];
	const char *prefix = secure_getenv("GMON_OUT_PREFIX");
	if (!prefix)
		return NULL;
	snprintf(path, sizeof(path), "%s.%d%s", prefix, getpid(), suffix);
	return path;
}

static const char *usual_path(void)
{
	struct flock holder = pg_recording_lock(F_WRLCK);
	int folder = open(".", O_RDONLY | O_CLOEXEC);
	bool is_taken = fcntl(folder, F_OFD_GETLK, &holder) == 0 && holder.l_type != F_UNLCK;
	if (folder >= 0)
		close(folder);
	return is_taken ? "profile-pg.tp" : "profile.tp";
}

static void record_command(void)
{
	static char words[4096];
	size_t size = tpg_read_text("/proc/self/cmdline", words, sizeof(words));
	struct pg_record record = {PG_COMMAND};
	if (size > 0)
		tpg_store_append(&record, sizeof(record), words, size + 1);
}

static void start(void)
{
	if (tpg_process.started)
		return;
	const char *path = own_path(".tp");
	tpg_store_open(path ? path : usual_path(), tpg_sampler_tick_ns());
	uint32_t number = new_process_number();
	tpg_process = (struct tpg_process){number, number, getpid(), true};
	record_command();
	text.bias = tpg_objects_start();
	pthread_key_create(&thread_key, end_thread);
	pthread_atfork(before_fork, after_fork, after_fork_in_child);
	tpg_sampler_start();
}

void tpg_add_new(uint64_t from, uint64_t to, uint64_t amount)
{
	struct tpg_guard guard;
	if (!tpg_enter(&guard))
		return;
	start();
	join(&guard);
	tpg_objects_notice(from);
	if (!(to & PG_SAMPLE))
		tpg_objects_notice(to);
	struct arc *arc = tpg_tables_find((struct arc_key){from, to, 0});
	if (arc)
		arc->count += amount;
	else
		tpg_store_header()->incomplete = true;
	tpg_leave(&guard);
}

EXPORT void moncontrol(int on);
EXPORT void moncontrol(int on)
{
	is_ready = true;
	tpg_counting = on;
	tpg_machine_switch(on);
}

/* Nothing starts here: when preloaded, the library must leave programs without -pg alone. */
__attribute__((constructor(101))) static void get_ready(void)
{
	if (!is_ready)
		moncontrol(true);
}

EXPORT void __monstartup(unsigned long low, unsigned long high)
{
	get_ready();
	struct tpg_guard guard;
	if (!tpg_enter(&guard))
		return;
	text.low = low;
	text.high = high;
	start();
	join(&guard);
	tpg_leave(&guard);
}

EXPORT void monstartup(unsigned long low, unsigned long high)
        __attribute__((alias("__monstartup")));

/* Each writes for the whole family, so among many children only the last word is worth its cost. */
static bool may_end_last(void)
{
	return tpg_process.number == tpg_process.family ||
	       tpg_store_header()->ended <= FEW_PROCESSES ||
	       (kill(tpg_process.founder, 0) < 0 && errno == ESRCH);
}

EXPORT void _mcleanup(void)
{
	struct tpg_guard guard;
	if (!tpg_process.started || !tpg_enter(&guard))
		return;
	if (!has_ended) {
		struct pg_header *header = tpg_store_header();
		__atomic_add_fetch(&header->unsampled_ns, tpg_sampler_missed_ns(),
		                   __ATOMIC_RELAXED);
		__atomic_add_fetch(&header->ended, 1, __ATOMIC_RELAXED);
	}
	has_ended = true;
	const char *path = own_path("");
	if (path || may_end_last())
		tpg_write_gmon(path ? path : "gmon.out", text, !path);
	tpg_leave(&guard);
}
