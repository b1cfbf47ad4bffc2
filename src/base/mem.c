#include "base/mem.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static int failure_status = 1;

void mem_set_failure_status(int status)
{
	failure_status = status;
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

void *mem_zeroed(size_t count, size_t size)
{
	return checked(calloc(MAX(count, 1), size));
}

void *mem_resize(void *old, size_t count, size_t size)
{
	return checked(reallocarray(old, MAX(count, 1), size));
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
