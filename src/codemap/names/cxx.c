/* C++, in the Itanium ABI's mangling. */
#include <libiberty/demangle.h>

#include "codemap/names/demangler.h"

bool demangle_cxx(const struct mangled *in, struct decoded *out)
{
	return starts_with(in->symbol, "_Z") &&
	       demangle_bounded(cplus_demangle_v3_callback, in->symbol,
	                        DMGL_PARAMS | DMGL_ANSI | DMGL_NO_RECURSE_LIMIT, &out->name);
}
