#include <libiberty/demangle.h>
#include <setjmp.h>

#include "codemap/names/demangler.h"

/*
 * libiberty's own limit refuses C++ symbols of over 1,024 bytes, which templates often make. Ours
 * keeps its recursion within a thread's stack. Back-references let a short symbol stand for a name
 * of any length, so that has a limit too.
 */
enum { MAX_SYMBOL = 8 * 1024, MAX_NAME = 256 * 1024 };

struct sink {
	struct buffer *name;
	jmp_buf too_long;
};

static void put(const char *text, size_t size, void *context)
{
	struct sink *sink = context;
	if (sink->name->count + size > MAX_NAME)
		longjmp(sink->too_long, 1);
	buffer_add(sink->name, text, size);
}

bool demangle_bounded(libiberty_demangler *demangler, const char *symbol, int options,
                      struct buffer *name)
{
	struct sink sink = {.name = name};
	if (strlen(symbol) > MAX_SYMBOL)
		return false;
	if (setjmp(sink.too_long))
		return false;
	return demangler(symbol, options, put, &sink);
}
