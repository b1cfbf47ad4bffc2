/*
 * Preloaded, it stands in for hardware counters: each counts nanoseconds of CPU time. MOCK_COUNTERS
 * is "hybrid" (CPU 0 has none), "shared" (they run half of the time), "taken" (never) or "plain".
 */
#include <dlfcn.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_FILES = 1 << 16, RUNNING = 2 };

static bool is_mocked[MOST_FILES];

static bool mode_is(const char *name)
{
	const char *mode = getenv("MOCK_COUNTERS");
	return mode && strcmp(mode, name) == 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's name is reserved */
long syscall(long number, ...)
{
	long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	va_list list;
	va_start(list, number);
	struct perf_event_attr *attributes = va_arg(list, struct perf_event_attr *);
	long rest[5];
	for (size_t i = 0; i < 5; i++)
		rest[i] = va_arg(list, long);
	va_end(list);
	bool mocked = number == SYS_perf_event_open && attributes->type != PERF_TYPE_SOFTWARE;
	if (mocked && mode_is("hybrid") && (int)rest[1] == 0) {
		errno = ENOENT;
		return -1;
	}
	if (mocked) {
		attributes->type = PERF_TYPE_SOFTWARE;
		attributes->config =
		        mode_is("taken") ? PERF_COUNT_SW_DUMMY : PERF_COUNT_SW_CPU_CLOCK;
	}
	long result = real(number, attributes, rest[0], rest[1], rest[2], rest[3], rest[4]);
	if (mocked && result >= 0 && result < MOST_FILES)
		is_mocked[result] = true;
	return result;
}

ssize_t read(int fd, void *buf, size_t nbytes)
{
	ssize_t got = syscall(SYS_read, (long)fd, buf, nbytes);
	uint64_t *words = buf;
	if (got <= 0 || fd >= MOST_FILES || !is_mocked[fd] || nbytes != 4 * sizeof(*words))
		return got;
	if (mode_is("shared"))
		words[RUNNING] /= 2;
	if (mode_is("taken"))
		words[RUNNING] = 0;
	return got;
}
