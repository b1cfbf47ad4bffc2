/*
 * Inputs name files to read. The linker sends truprof's attempts to open them here, so that a run
 * depends on nothing else that the machine holds. Nor may it depend on the timing of threads.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <unistd.h>

#include "targets.h"

int __wrap_open(const char *path, int flags, mode_t mode);
int __wrap_openat(int folder, const char *path, int flags, mode_t mode);
int __real_openat(int folder, const char *path, int flags, mode_t mode);
FILE *__wrap_fopen(const char *path, const char *mode);
FILE *__real_fopen(const char *path, const char *mode);
typedef int thread_creator(pthread_t *thread, const pthread_attr_t *attributes,
                           void *(*run)(void *), void *context);
thread_creator __wrap_pthread_create, __real_pthread_create;

static bool is_confined;
static char home[PATH_MAX];

void fuzz_confine(bool confined)
{
	if (!*home && !getcwd(home, sizeof(home)))
		abort();
	is_confined = confined;
}

static bool is_refused(const char *path)
{
	bool outside = strstr(path, "..") || (*path == '/' && !starts_with(path, home));
	if (is_confined && outside)
		errno = ENOENT;
	return is_confined && outside;
}

int __wrap_openat(int folder, const char *path, int flags, mode_t mode)
{
	return is_refused(path) ? -1 : __real_openat(folder, path, flags, mode);
}

int __wrap_open(const char *path, int flags, mode_t mode)
{
	return __wrap_openat(AT_FDCWD, path, flags, mode);
}

FILE *__wrap_fopen(const char *path, const char *mode)
{
	return *mode == 'r' && is_refused(path) ? NULL : __real_fopen(path, mode);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *context)
{
	return is_confined ? EAGAIN : __real_pthread_create(thread, attributes, run, context);
}
