/* Frames of every kind, to be followed an instruction at a time. It prints its mappings first. */
#include <alloca.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline))

static volatile long sink;

/* Its return address never leaves the link register. */
FUNCTION long leaf(volatile char *bytes)
{
	return bytes[0] * 3 + sink;
}

FUNCTION long tail_caller(volatile char *bytes)
{
	sink++;
	return leaf(bytes);
}

/* One way through it makes no frame. */
FUNCTION long recursive(volatile char *bytes, long depth)
{
	if (!depth)
		return 0;
	long below = recursive(bytes, depth - 1);
	return leaf(bytes) ^ below;
}

FUNCTION long large_frame(void)
{
	volatile char bytes[5000];
	bytes[0] = 1;
	return tail_caller(bytes) + recursive(bytes, 3);
}

FUNCTION long variable_frame(long size)
{
	volatile char *bytes = alloca(size);
	bytes[0] = 1;
	return leaf(bytes) + 1;
}

FUNCTION int compare(const void *left, const void *right)
{
	return (int)variable_frame(sink % 16 + 32) * (*(const int *)left - *(const int *)right);
}

FUNCTION void handler(void)
{
	sink = variable_frame(sink % 16 + 32) & 0xff;
}

/* As in the kernel's vdso, which has no unwind table for it. */
void from_handler(void);
__asm__(".pushsection .text\n"
        "	nop\n"
        "	.type from_handler, %function\n"
        "from_handler:\n"
        "	mov x8, #139\n"
        "	svc #0\n"
        "	.size from_handler, . - from_handler\n"
        ".popsection");

__attribute__((constructor)) static void prepare(void)
{
	enum { HAS_RESTORER = 0x04000000 };
	const unsigned long action[] = {(unsigned long)handler, HAS_RESTORER,
	                                (unsigned long)from_handler, 0};
	FILE *maps = fopen("/proc/self/maps", "r");
	if (!maps || syscall(SYS_rt_sigaction, SIGUSR1, action, NULL, sizeof(long)) < 0)
		abort();
	for (int byte; (byte = getc(maps)) != EOF;)
		putchar(byte);
}

int main(void)
{
	int numbers[] = {2, 3, 1};
	sink = large_frame() & 0xff;
	qsort(numbers, 3, sizeof(*numbers), compare);
	return 0;
}
