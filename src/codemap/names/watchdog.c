#include "codemap/names/watchdog.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"

/* It is ignored by default, and the recorder does not pass it on. */
enum { TICK_SIGNAL = SIGURG };
#define TICK (10 * NS_PER_MS)

static _Thread_local struct watchdog *volatile active;

static void tick(int number)
{
	(void)number;
	if (active)
		active->bark(active, ++active->ticks);
}

static void install_handler(void)
{
	struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART};
	sigaction(TICK_SIGNAL, &action, NULL);
}

bool watchdog_start(struct watchdog *watchdog)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, install_handler);
	struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
	event._sigev_un._tid = gettid(); /* sigev_notify_thread_id, which glibc lacks before 2.41 */
	if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog->timer) < 0)
		return false;
	watchdog->ticks = 0;
	active = watchdog;
	sigset_t own;
	sigemptyset(&own);
	sigaddset(&own, TICK_SIGNAL);
	pthread_sigmask(SIG_UNBLOCK, &own, &watchdog->first_mask);
	timer_settime(watchdog->timer, 0, &(struct itimerspec){{0, TICK}, {0, TICK}}, NULL);
	return true;
}

void watchdog_stop(struct watchdog *watchdog)
{
	active = NULL;
	timer_delete(watchdog->timer);
	pthread_sigmask(SIG_SETMASK, &watchdog->first_mask, NULL);
}
