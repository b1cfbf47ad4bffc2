/* D. A name does not show where its module ends and a type begins; the binary's modules do. */
#include <libiberty/demangle.h>

#include "codemap/names/demangler.h"

bool demangle_d(const struct mangled *in, struct decoded *out)
{
	enum { MAX_SYMBOL = 8 * 1024 };
	if (!starts_with(in->symbol, "_D") || strlen(in->symbol) > MAX_SYMBOL)
		return false;
	AUTO(free) char *name = dlang_demangle(in->symbol, 0);
	if (!name)
		return false;
	buffer_add_string(&out->name, name);
	if (in->census)
		buffer_add(&out->module, name, census_module_length(census_take(in->census), name));
	return true;
}
