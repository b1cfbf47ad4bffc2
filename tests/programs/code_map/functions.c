/* Compiled functions of the kinds that other profilers mistake for their neighbours. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define WHOLE __attribute__((noinline))
#else
#define WHOLE __attribute__((noipa))
#endif

volatile long sink;

static inline __attribute__((always_inline)) long churn(long value, long rounds)
{
	for (long i = 0; i < rounds; i++) {
		value = value * 6364136223846793005 + i;
		__asm__ volatile("" : "+r"(value));
	}
	return value;
}

WHOLE long small_export(long value)
{
	return value + 1;
}

static WHOLE long hidden(long value, long rounds)
{
	return churn(value + 2, rounds);
}

/* Its last argument is dropped from a clone. */
static __attribute__((noinline)) long cloned(long value, long rounds, long unused)
{
	(void)unused;
	return churn(value + 3, rounds);
}

__attribute__((cold)) WHOLE void complain(long value)
{
	sink = value;
}

WHOLE long split(long value, long rounds)
{
	if (rounds > 0) {
		complain(value);
		value = churn(value, rounds);
	}
	sink = value;
	return value;
}

WHOLE long split_with_frame(long value)
{
	long result = small_export(value);
	if (result == sink)
		complain(result);
	return small_export(result) + value;
}

static WHOLE long choose(long value, int how)
{
	switch (how) {
	case 0:
		return value * 3;
	case 1:
		return value / 7;
	case 2:
		return value ^ sink;
	case 3:
		return value << 9;
	case 4:
		return value % 11;
	case 5:
		return value - sink;
	case 6:
		return sink = value;
	case 7:
		return value * value;
	default:
		return value;
	}
}

static WHOLE long tail_called(long value)
{
	return value * sink + 5;
}

static WHOLE long tail_caller(long value)
{
	return tail_called(value * 9);
}

static WHOLE void gives_up(void)
{
	fputs("unreachable\n", stderr);
	abort();
}

static WHOLE int compare(const void *left, const void *right)
{
	return strcmp(*(char *const *)left, *(char *const *)right);
}

WHOLE long twin_called(long value)
{
	return value * 77 + 13;
}

WHOLE long twin_idle(long value)
{
	return value * 77 + 13;
}

static long (*pick(void))(long)
{
	return tail_caller;
}

long picked(long value) __attribute__((ifunc("pick")));
long other_name(long value) __attribute__((weak, alias("small_export")));

__attribute__((section("far_code"))) WHOLE long far_away(long value)
{
	return value * sink - 1;
}

/* hidden, cloned and split share the work as 3 : 1 : 1. */
int main(int argc, char **argv)
{
	long value = argc, turns = argc > 1 ? atol(argv[1]) : 1;
	qsort(argv, argc, sizeof(*argv), compare);
	for (long i = 0; i < turns; i++)
		value = split(cloned(hidden(value, 30000), 10000, i), 10000);
	value = far_away(picked(twin_called(choose(small_export(value), argc))));
	if (sink == -argc)
		gives_up();
	return printf("%ld\n", value) < 0;
}
