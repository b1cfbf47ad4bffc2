/* Something of everything that the page shows: threads, phases, recursion and inlined code. */
#include <pthread.h>

static volatile unsigned long sink;

static inline __attribute__((always_inline)) unsigned long mix(unsigned long value)
{
	return (value * 0x9e3779b97f4a7c15 + 1) % 1000003; /* HOT */
}

__attribute__((noipa)) static void parse(long rounds)
{
	unsigned long value = sink;
	for (long i = 0; i < rounds; i++)
		value = mix(value); /* INLINED HERE */
	sink = value;
}

__attribute__((noipa)) static void descend(int depth)
{
	if (depth > 0)
		descend(depth - 1);
	parse(3000000);
	sink++;
}

static void *work(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	descend(5);
	return unused;
}

int main(void)
{
	pthread_t worker;
	parse(20000000);
	return pthread_create(&worker, NULL, work, NULL) || pthread_join(worker, NULL);
}
