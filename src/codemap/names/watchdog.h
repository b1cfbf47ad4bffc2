/* Interrupts this thread each time that it has used some CPU time, for code that has no other way
 * out. */
#pragma once

#include <signal.h>
#include <time.h>

#include "base/base.h"

struct watchdog {
	/** Runs in a signal handler, and may longjmp. `ticks` counts from 1. */
	void (*bark)(struct watchdog *watchdog, unsigned ticks);
	unsigned ticks;
	timer_t timer;
	sigset_t first_mask;
};

/**
 * Set `bark` first. A tick is at least 10 ms; a longer pause of the whole machine is only one.
 * False if the user is allowed no more timers.
 */
bool watchdog_start(struct watchdog *watchdog);
void watchdog_stop(struct watchdog *watchdog);
