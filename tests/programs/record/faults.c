/* Two functions touch fresh pages, one three times as many as the other. */
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

enum { PAGES = 1000, ROUNDS = 20 };

static inline __attribute__((always_inline)) void touch(size_t pages)
{
	size_t page = sysconf(_SC_PAGESIZE), size = pages * page;
	char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	madvise(memory, size, MADV_NOHUGEPAGE);
	for (size_t at = 0; at < size; at += page)
		((volatile char *)memory)[at] = 1;
	munmap(memory, size);
}

APART void few(void)
{
	for (int i = 0; i < ROUNDS; i++)
		touch(PAGES);
}

APART void many(void)
{
	for (int i = 0; i < 3 * ROUNDS; i++)
		touch(PAGES);
}

APART void compute(void)
{
	BURN(200);
}

APART void nap(void)
{
	for (int i = 0; i < 100; i++)
		usleep(1000);
	NO_TAIL_CALL();
}

int main(void)
{
	few();
	compute();
	many();
	nap();
	return 0;
}
