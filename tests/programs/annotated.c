#include <stdlib.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) unsigned long mix(unsigned long value)
{
	return value * value % (sink | 1) + 1; /* MIX */
}

__attribute__((noinline)) unsigned long helper(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++)
		sink += i;
	return sink;
}

__attribute__((noinline)) unsigned long work(unsigned long rounds) /* WORK */
{
	unsigned long value = strtoul("3", NULL, 10);
	for (unsigned long round = 0; round < rounds; round++) {
		for (unsigned long i = sink % 2; i < 10000; i++) /* INNER */
			value = mix(value + i);                  /* CALLS MIX */
		value += helper(3000);                           /* CALLS HELPER */
	}
	return value;
}

__attribute__((noinline)) unsigned long recurse(unsigned depth)
{
	unsigned long value = depth ? recurse(depth - 1) : helper(20000000); /* RECURSES */
	return sink = value;
}

int main(void)
{
	sink = work(2500);
	return recurse(5) == 1;
}
