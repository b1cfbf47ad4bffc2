/* What compilers make of calls. test_calls.py has the count of each. */
#include <setjmp.h>

#include "common.h"

static volatile long sink;

KEPT void empty(void)
{
}

KEPT void also_empty(void)
{
}

KEPT int zero(void)
{
	return 0;
}

KEPT int same(int x)
{
	return x;
}

KEPT int successor(int x)
{
	return x + 1;
}

KEPT int leaf(int x)
{
	sink += x;
	return x;
}

KEPT int jumps(int x)
{
	return leaf(x + 1);
}

KEPT int jumps_twice(int x)
{
	return jumps(x);
}

KEPT int jumps_if_odd(int x)
{
	return x & 1 ? leaf(x) : 0;
}

KEPT int jumps_through(int x, int (*function)(int))
{
	return function(x);
}

KEPT int jumps_by_table(int x)
{
	static int (*const table[])(int) = {same, successor};
	return table[x & 1](x);
}

KEPT size_t jumps_to_library(const char *text)
{
	return (size_t)atol(text) ? 0 : (size_t)getenv(text);
}

KEPT int starts_with_call(void)
{
	return zero() + 1;
}

KEPT int starts_with_pointer_call(int (*function)(void))
{
	return function() + 1;
}

KEPT void counts_down(volatile int *n)
{
	while (--*n)
		;
}

KEPT __attribute__((cold)) void rarely(void)
{
	sink++;
}

KEPT int has_cold_part(int x)
{
	if (x % 10 == 0) {
		rarely();
		sink = x;
	}
	return x;
}

KEPT int switches(int x)
{
	switch (x % 6) {
	case 0:
		return same(x);
	case 1:
		return 11;
	case 2:
		return successor(x);
	case 3:
		return (int)sink;
	case 4:
		return x * x;
	default:
		return x / 3;
	}
}

KEPT int compares(const void *a, const void *b)
{
	sink++;
	return *(const int *)a - *(const int *)b;
}

KEPT void leaps(jmp_buf back, int depth)
{
	if (depth < 0)
		return;
	if (!depth)
		longjmp(back, 1);
	leaps(back, depth - 1);
	sink++;
}

KEPT long round_of_calls(int i)
{
	void (*volatile pointer)(void) = also_empty;
	volatile int n = 7;
	jmp_buf back;
	if (!setjmp(back))
		leaps(back, 2);
	empty();
	pointer();
	counts_down(&n);
	return jumps_twice(i) + jumps_if_odd(i) + jumps_through(i, leaf) + jumps_by_table(i) +
	       (long)jumps_to_library("no such name") + starts_with_call() +
	       starts_with_pointer_call(zero) + has_cold_part(i) + switches(i);
}

int main(void)
{
	int numbers[600];
	long sum = 0;
	for (int i = 0; i < 600; i++) {
		numbers[i] = i * 37 % 101;
		sum += round_of_calls(i);
	}
	sink = 0;
	qsort(numbers, 600, sizeof(*numbers), compares);
	printf("%ld %ld\n", sum, sink);
	return 0;
}
