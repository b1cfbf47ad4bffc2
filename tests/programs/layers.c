/* Three quarters of the time go to heavy() and one to light(), each below its own caller. */
#include <stdlib.h>

#ifndef HEAVY
#define HEAVY heavy
#endif
#define WHOLE __attribute__((noipa))

static volatile unsigned long sink;

static inline __attribute__((always_inline)) void churn(long steps)
{
	for (long i = 0; i < steps; i++)
		sink = sink * 31 + i; /* HOT */
}

static WHOLE void HEAVY(long steps)
{
	churn(steps);
}

static WHOLE void light(long steps)
{
	churn(steps);
}

static WHOLE void middle(long steps)
{
	for (int i = 0; i < 3; i++)
		HEAVY(steps);
	sink++;
}

static WHOLE void descend(int depth, long steps)
{
	if (depth)
		descend(depth - 1, steps);
	else
		light(steps);
	sink++;
}

int main(int argc, char **argv)
{
	long steps = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
	for (int i = 0; i < 50; i++) {
		middle(steps);
		descend(3, steps);
	}
	return 0;
}
