#include "base/mem.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE ((size_t)2 << 20)

static int failure_status = 1;

void mem_set_failure_status(int status)
{
	failure_status = status;
}

/* Left alone, glibc raises this with each block that is freed. */
void mem_return_early(void)
{
	mallopt(M_MMAP_THRESHOLD, 128 << 10);
}

void mem_exhausted(void)
{
	fputs("truprof: out of memory\n", stderr);
	_exit(failure_status);
}

static void *checked(void *memory)
{
	if (!memory)
		mem_exhausted();
	return memory;
}

/* Advice about only a part of malloc's mapping would split it, and realloc would then copy. */
static void *in_huge_pages(void *memory)
{
	size_t lead = (uintptr_t)memory % sysconf(_SC_PAGESIZE);
	madvise((char *)memory - lead, lead + malloc_usable_size(memory), MADV_HUGEPAGE);
	return memory;
}

/* Large tables are read here and there, which is much quicker in huge pages. */
static void *advised(void *memory, size_t size)
{
	return size < 2 * HUGE_PAGE ? memory : in_huge_pages(memory);
}

void *mem_zeroed(size_t count, size_t size)
{
	return advised(checked(calloc(MAX(count, 1), size)), count * size);
}

void *mem_resize(void *old, size_t count, size_t size)
{
	return advised(checked(reallocarray(old, MAX(count, 1), size)), count * size);
}

/* Faulting in small pages would take a third as long again as filling them. */
void *mem_try_bulk(size_t size)
{
	if (size < HUGE_PAGE)
		return malloc(MAX(size, 1));
	void *memory;
	return posix_memalign(&memory, HUGE_PAGE, size) == 0 ? in_huge_pages(memory) : NULL;
}

char *mem_string(const char *text)
{
	return checked(strdup(text));
}

char *mem_printf(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	char *text;
	if (vasprintf(&text, format, arguments) < 0)
		mem_exhausted();
	va_end(arguments);
	return text;
}
