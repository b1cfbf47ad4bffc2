/* Exits with 0 if every argument register survives both a function's first count and its second. */
#include <immintrin.h>
#include <stdarg.h>

#define OPAQUE __attribute__((noinline, used))

static volatile long one = 1;

OPAQUE long integers(long a, long b, long c, long d, long e, long f)
{
	return a + 10 * b + 100 * c + 1000 * d + 10000 * e + 100000 * f;
}

OPAQUE double variadic(int count, ...)
{
	va_list arguments;
	va_start(arguments, count);
	double sum = 0;
	while (count-- > 0)
		sum = 10 * sum + va_arg(arguments, double);
	va_end(arguments);
	return sum;
}

OPAQUE __attribute__((target("avx"))) double wide(__m256d a, __m256d b)
{
	return a[3] * b[2];
}

static __attribute__((target("avx"))) int wide_survives(double x)
{
	return wide(_mm256_set_pd(3 * x, 0, 0, 0), _mm256_set_pd(0, 5 * x, 0, 0)) == 15;
}

int main(void)
{
	for (long turn = 0; turn < 2 * one; turn++) {
		long n = one;
		double x = (double)n;
		if (integers(n, 2 * n, 3 * n, 4 * n, 5 * n, 6 * n) != 654321 ||
		    variadic(8, x, 2 * x, 3 * x, 4 * x, 5 * x, 6 * x, 7 * x, 8 * x) != 12345678 ||
		    (__builtin_cpu_supports("avx") && !wide_survives(x)))
			return 1;
	}
	return 0;
}
