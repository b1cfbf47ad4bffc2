/* Work of a known length. */
#pragma once

#include <stdint.h>
#include <time.h>

#define APART __attribute__((noinline, used))
/* After a call, this keeps it from becoming a jump. */
#define NO_TAIL_CALL() __asm__ volatile("")

static inline double milliseconds_of(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Uses this much CPU time in the calling function's own code. */
#define BURN(milliseconds)                                                            \
	for (double end_ = milliseconds_of(CLOCK_THREAD_CPUTIME_ID) + (milliseconds); \
	     milliseconds_of(CLOCK_THREAD_CPUTIME_ID) < end_;)                        \
		for (int step_ = 0; step_ < 200000; step_++)                          \
	__asm__ volatile("")
