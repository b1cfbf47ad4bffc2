/* Programs that need what counting needs. */
#include <asm/prctl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common.h"

static long own[1 << 17] = {42};

KEPT long read_segment(void)
{
	long value;
#ifdef IN_THE_FILE
	__asm__ volatile("mov %%gs:0,%0" : "=r"(value));
#else
	static const char code[] = "\x65\x48\x8b\x04\x25\0\0\0\0\xc3";
	void *page = mmap(NULL, sizeof(code), PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
	                  -1, 0);
	value = ((long (*)(void))memcpy(page, code, sizeof(code)))();
#endif
	return value;
}

static void case_segment(char **arguments)
{
	CHECK(syscall(SYS_arch_prctl, ARCH_SET_GS, own) == 0 && read_segment() == 42);
	for (size_t i = 1; i < sizeof(own) / sizeof(*own); i++)
		CHECK(own[i] == 0 && arguments);
}

static void case_attaches(char **arguments)
{
	pid_t child = fork();
	if (!child)
		for (;;)
			pause();
	long result = ptrace(PTRACE_SEIZE, child, 0, 0);
	kill(child, SIGKILL);
	CHECK(result == 0 && arguments);
}

int main(int argc, char **argv)
{
	CHECK(argc > 1);
	CASE(segment)
	CASE(attaches)
	return 2;
}
