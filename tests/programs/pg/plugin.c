#ifndef WORK
#define WORK library_work
#endif

static volatile long sink;

void WORK(long steps)
{
	for (long i = 0; i < steps; i++)
		sink++;
}
