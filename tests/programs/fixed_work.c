/* usage: fixed_work ROUNDS PARSE SOLVE PRINT
 * Three functions take turns ROUNDS times, and do so many million steps each in all. */
#include <stdlib.h>

static volatile unsigned long sink;

#define WORKER(name, factor)                                     \
	__attribute__((noinline)) static void name(long steps)   \
	{                                                        \
		unsigned long value = sink;                      \
		for (long i = 0; i < steps; i++)                 \
			value = value * (factor) + (value >> 7); \
		sink = value;                                    \
	}

WORKER(parse, 1000003)
WORKER(solve, 1000033)
WORKER(print, 1000037)

int main(int argc, char **argv)
{
	if (argc != 5)
		return 2;
	long rounds = atol(argv[1]);
	for (long i = 0; i < rounds; i++) {
		parse(atol(argv[2]) * 1000000 / rounds);
		solve(atol(argv[3]) * 1000000 / rounds);
		print(atol(argv[4]) * 1000000 / rounds);
	}
	return 0;
}
