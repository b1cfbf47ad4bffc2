/* Fortran, from gfortran: __module_MOD_procedure, and procedure_ outside modules. */
#include "codemap/names/demangler.h"

bool demangle_fortran(const struct mangled *in, struct decoded *out)
{
	const char *symbol = in->symbol, *mark = strstr(symbol, "_MOD_");
	if (starts_with(symbol, "__") && mark && mark > symbol + 2 &&
	    (in->language == LANGUAGE_FORTRAN || in->language == LANGUAGE_UNKNOWN) &&
	    strcspn(symbol, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == (size_t)(mark + 1 - symbol)) {
		buffer_add(&out->module, symbol + 2, mark - symbol - 2);
		buffer_printf(&out->name, "%s::%s", buffer_string(&out->module),
		              mark + strlen("_MOD_"));
		return true;
	}
	if (in->language != LANGUAGE_FORTRAN || !ends_with(symbol, "_") || ends_with(symbol, "__"))
		return false;
	buffer_add(&out->name, symbol, strlen(symbol) - 1);
	return true;
}
