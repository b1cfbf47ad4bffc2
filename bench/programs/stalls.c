/*
 * usage: stalls FILE DEPTH. Reads the clock for a second, that many frames down, and writes to FILE
 * the percentage by which gaps between readings slowed it. That is far steadier than a run's
 * length.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { RUN_NS = 1000000000, GAP_NS = 500 };

static int64_t now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static __attribute__((noinline)) int64_t stalled(long depth) /* NOLINT(misc-no-recursion) */
{
	volatile int64_t lost = depth > 0 ? stalled(depth - 1) : 0;
	for (int64_t start = depth ? 0 : now(), last = start, next; !depth && last < start + RUN_NS;
	     last = next) {
		next = now();
		lost += next - last > GAP_NS ? next - last : 0;
	}
	return lost;
}

int main(int argc, char **argv)
{
	FILE *out = argc == 3 ? fopen(argv[1], "w") : NULL;
	if (!out)
		return 1;
	double lost = (double)stalled(strtol(argv[2], NULL, 10));
	fprintf(out, "%f\n", 100 * lost / (RUN_NS - lost));
	return fclose(out) != 0;
}
