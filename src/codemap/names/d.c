/* D. A name does not show where its module ends and a type begins; the binary's modules do. */
#include <libiberty/demangle.h>

#include "codemap/names/demangler.h"

enum { MAX_SYMBOL = 8 << 10 };

/* libiberty has no such form for D. */
static int demangle_with_callback(const char *symbol, int options,
                                  void (*put)(const char *text, size_t size, void *context),
                                  void *context)
{
	AUTO(free) char *name = dlang_demangle(symbol, options);
	if (name)
		put(name, strlen(name), context);
	return name != NULL;
}

bool demangle_d(const struct mangled *in, struct decoded *out)
{
	if (!starts_with(in->symbol, "_D") || strlen(in->symbol) > MAX_SYMBOL ||
	    !demangle_bounded(demangle_with_callback, in->symbol, DMGL_DLANG, &out->name))
		return false;
	const char *name = buffer_string(&out->name);
	if (in->census)
		buffer_add(&out->module, name, census_module_length(census_take(in->census), name));
	return true;
}
