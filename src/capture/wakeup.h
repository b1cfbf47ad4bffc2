/*
 * A thread that has been woken, and waits for a CPU, looks like one that runs. But it stands in the
 * call that it slept in, which is not where its time went; and a stop can make that call wait anew.
 */
#pragma once

#include "capture/tracer.h"

/** What is remembered of one thread. Zero-initialise it. */
struct wakeup {
	struct progress progress; /* at the latest look or stop */
	bool asleep;              /* it has not run since it was found asleep */
	struct switches switches; /* at the latest stop */
	bool slept;               /* between the last two stops */
	bool displaced;           /* in that time, it may have lost its CPU to us */
};

/** If so, a look would tell nothing new. */
bool wakeup_still_asleep(const struct wakeup *wakeup, struct progress progress);
/** For each look at the thread. Gives whether it is worth a stop. Progress may be all 0. */
bool wakeup_look(struct wakeup *wakeup, const struct task_status *status, struct progress progress);
void wakeup_before_stop(struct wakeup *wakeup, struct thread_files *files,
                        const struct task_status *status);
/** Gives whether the stop found it just woken, from a sleep that no look had seen. */
bool wakeup_take_stop(struct wakeup *wakeup, const struct stop *stop);
