/* usage: fibonacci N THREADS. Does next to nothing but call. */
#include <pthread.h>
#include <stdlib.h>

__attribute__((noinline)) long fib(int n)
{
	if (n < 2)
		return n;
	long first = fib(n - 1), second = fib(n - 2);
	__asm__ volatile("" : "+r"(first), "+r"(second));
	return first + second;
}

static void *work(void *n)
{
	return fib(atoi(n)) ? n : NULL;
}

int main(int argc, char **argv)
{
	if (argc != 3)
		return 2;
	int count = atoi(argv[2]);
	pthread_t threads[count];
	for (int i = 1; i < count; i++)
		pthread_create(&threads[i], NULL, work, argv[1]);
	void *result = work(argv[1]);
	for (int i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	return !result;
}
