/* Clocks, in nanoseconds. */
#pragma once

#include <time.h>

#include "base/base.h"

#define NS_PER_MS UINT64_C(1000000)
#define NS_PER_SECOND UINT64_C(1000000000)

static inline struct timespec ns_timespec(uint64_t time)
{
	return (struct timespec){(time_t)(time / NS_PER_SECOND), (long)(time % NS_PER_SECOND)};
}

static inline uint64_t timespec_ns(struct timespec time)
{
	return time.tv_sec * NS_PER_SECOND + time.tv_nsec;
}

/** 0 if the clock cannot be read. */
static inline uint64_t clock_read(clockid_t clock)
{
	struct timespec now;
	if (clock_gettime(clock, &now) < 0)
		return 0;
	return timespec_ns(now);
}

/** The clock of all events while recording. */
static inline uint64_t clock_now(void)
{
	return clock_read(CLOCK_MONOTONIC);
}
