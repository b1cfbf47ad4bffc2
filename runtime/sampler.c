/* A CPU-time timer for each thread. The kernel fires it at each of its ticks that finds it due. */
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime.h"

enum {
	/* Ignored by default, so a child that resets its handlers before exec is not killed. */
	SAMPLE_SIGNAL = SIGURG,
	/* Soon, so that any tick in a thread's life, however short that is, takes a sample. */
	FIRST_NS = 20000,
	INTERVAL_NS = 500000,
	/* glibc's threads library needs these two, and lets no program block them. */
	LIBRARY_SIGNAL = 32,
};

static uint64_t tick_ns, accounted_ns;

static _Thread_local struct {
	bool has_timer;
	int timer;
	pid_t id;
	uint64_t sampled_until; /* on its CPU clock; 0 before its first sample */
} thread;

static uint64_t bit_of(int signal)
{
	return UINT64_C(1) << (signal - 1);
}

uint64_t tpg_sampler_tick_ns(void)
{
	struct timespec tick = {0};
	clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
	return MAX(timespec_ns(tick), INTERVAL_NS);
}

static void take_sample(int signal, siginfo_t *info, void *context)
{
	(void)signal;
	if (info->si_code != SI_TIMER || !thread.has_timer)
		return;
	/* The first weighs a whole tick, and so makes up for the time after the last. */
	uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
	uint64_t weight = thread.sampled_until ? now - thread.sampled_until : tick_ns;
	thread.sampled_until = now;
	__atomic_add_fetch(&accounted_ns, weight, __ATOMIC_RELAXED);
	uint64_t pc = tpg_machine_pc(context), to = PG_SAMPLE | thread.id;
	if (tpg_counting && !tpg_add_known(pc, to, weight))
		tpg_add_new(pc, to, weight);
}

void tpg_sampler_start(void)
{
	tick_ns = tpg_sampler_tick_ns();
	struct sigaction action = {.sa_sigaction = take_sample,
	                           .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
	sigfillset(&action.sa_mask);
	sigaction(SAMPLE_SIGNAL, &action, NULL);
}

/* By system calls, as the C library's timers may use the heap. */
void tpg_sampler_start_thread(uint64_t *blocked)
{
	thread.id = gettid();
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SAMPLE_SIGNAL};
	event._sigev_un._tid = thread.id;
	thread.has_timer =
	        syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer) == 0;
	struct itimerspec times = {.it_interval = {0, INTERVAL_NS}, .it_value = {0, FIRST_NS}};
	if (thread.has_timer)
		syscall(SYS_timer_settime, thread.timer, 0, &times, NULL);
	*blocked &= ~bit_of(SAMPLE_SIGNAL);
}

void tpg_sampler_stop_thread(void)
{
	if (thread.has_timer)
		syscall(SYS_timer_delete, thread.timer);
	thread.has_timer = false;
}

void tpg_sampler_forget(void)
{
	thread.has_timer = false;
	thread.sampled_until = accounted_ns = 0;
}

uint64_t tpg_sampler_missed_ns(void)
{
	uint64_t used = clock_read(CLOCK_PROCESS_CPUTIME_ID);
	return used > accounted_ns ? used - accounted_ns : 0;
}

long tpg_set_signal_mask(int how, const uint64_t *set, void *old)
{
	return syscall(SYS_rt_sigprocmask, how, set, old, sizeof(*set));
}

/* Threads often block all signals, and Ada's tasks do: these two keep ours out of that. */

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	uint64_t mask = set ? set->__val[0] : 0;
	mask &= ~(bit_of(LIBRARY_SIGNAL) | bit_of(LIBRARY_SIGNAL + 1));
	if (tpg_process.started && how != SIG_UNBLOCK)
		mask &= ~bit_of(SAMPLE_SIGNAL);
	return tpg_set_signal_mask(how, set ? &mask : NULL, old);
}

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	int saved = errno, error = sigprocmask(how, set, old) < 0 ? errno : 0;
	errno = saved;
	return error;
}
