/* Moves a function's page to anonymous memory at the same address, as is done for huge pages. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

APART __attribute__((aligned(1 << 16), section("moved"))) void moved_work(void)
{
	BURN(300);
}

/* With an argument, it says so and waits for its input to end before it runs that function. */
int main(int argc, char **argv)
{
	size_t page = sysconf(_SC_PAGESIZE);
	void *code = (void *)moved_work;
	void *copy = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(copy, code, page);
	if (mremap(copy, page, page, MREMAP_MAYMOVE | MREMAP_FIXED, code) != code ||
	    mprotect(code, page, PROT_READ | PROT_EXEC) < 0)
		return 1;
	if (argc > 1 && (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, argv[1], 1) != 0))
		return 1;
	moved_work();
	return 0;
}
