/*
 * OCaml: camlModule__name_STAMP, where __ also joins a library to its module. Since 5.1 a dot comes
 * before the name. $ and two hexadecimal digits stand for a character of an operator.
 */
#include <ctype.h>

#include "codemap/names/demangler.h"

static void add_unescaped(struct buffer *name, const char *at, const char *end)
{
	for (; at < end; at++) {
		char c = *at;
		if (c == '$' && end - at > 2 && isxdigit(at[1]) && isxdigit(at[2])) {
			c = strtoul((char[]){at[1], at[2], 0}, NULL, 16);
			at += 2;
		}
		buffer_add(name, &c, 1);
	}
}

/* Returns what follows the module path, or NULL. */
static const char *read_modules(struct buffer *module, const char *at)
{
	while (isupper(*at)) {
		const char *end = at;
		while (*end && *end != '.' && !starts_with(end, "__"))
			end++;
		if (!*end)
			return NULL;
		buffer_printf(module, "%s%.*s", module->count ? "." : "", (int)(end - at), at);
		at = end + (*end == '.' ? 1 : 2);
	}
	return module->count && *at ? at : NULL;
}

bool demangle_ocaml(const struct mangled *in, struct decoded *out)
{
	if (!starts_with(in->symbol, "caml"))
		return false;
	const char *name = read_modules(&out->module, in->symbol + strlen("caml"));
	if (!name)
		return false;
	const char *end = name + strlen(name), *stamp = strrchr(name, '_');
	bool stamped =
	        stamp && stamp > name && stamp[1] && !stamp[1 + strspn(stamp + 1, "0123456789")];
	if (in->census ? !census_take(in->census)->has_ocaml : !stamped)
		return false;
	/* Only its stamp tells one anonymous function from another. */
	if (stamped && !(stamp == name + 3 && starts_with(name, "fun")))
		end = stamp;
	buffer_printf(&out->name, "%s.", buffer_string(&out->module));
	add_unescaped(&out->name, name, end);
	return true;
}
