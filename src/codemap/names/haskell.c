/* Haskell, from GHC: [package_]Module_name_info, with each part z-encoded. */
#include "codemap/names/haskell.h"

#include <ctype.h>

#include "codemap/runtimes/ghc_symbol.h"

static void add_utf8(struct buffer *out, uint32_t code)
{
	unsigned more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	vec_push(out, more ? (0xff80 >> more) | code >> 6 * more : code);
	while (more--)
		vec_push(out, 0x80 | ((code >> 6 * more) & 0x3f));
}

/* Z3T is (,,), Z3H is (#,,#), and z3bbU is U+03BB. Returns the escape's length, or 0. */
static size_t add_numbered(struct buffer *out, const char *escape)
{
	enum { MAX_TUPLE = 256, MAX_CODE = 0x10ffff };
	char *end;
	unsigned long number = strtoul(escape + 1, &end, *escape == 'z' ? 16 : 10);
	if (*escape == 'z' && *end == 'U' && number && number <= MAX_CODE) {
		add_utf8(out, number);
	} else if (*escape == 'Z' && (*end == 'T' || *end == 'H') && number <= MAX_TUPLE) {
		buffer_add_string(out, *end == 'H' ? "(#" : "(");
		for (; number > 1; number--)
			buffer_add_string(out, ",");
		buffer_add_string(out, *end == 'H' ? "#)" : ")");
	} else {
		return 0;
	}
	return end + 1 - escape;
}

static size_t add_escape(struct buffer *out, const char *escape)
{
	if (isdigit(escape[1]))
		return add_numbered(out, escape);
	const char *letters = *escape == 'z' ? "abcdeghilmnpqrstuvz" : "LRMNCZ";
	const char *meanings = *escape == 'z' ? "&|^$=>#.<-!+'\\/*_%z" : "()[]:Z";
	const char *letter = escape[1] ? strchr(letters, escape[1]) : NULL;
	if (!letter)
		return 0;
	buffer_add(out, &meanings[letter - letters], 1);
	return 2;
}

/* An underscore follows each part of a symbol, so no escape can run past `encoded`. */
void haskell_add_decoded(struct buffer *out, struct bytes encoded)
{
	const char *text = (const char *)encoded.at;
	for (size_t i = 0; i < encoded.size;) {
		size_t used = tolower(text[i]) == 'z' ? add_escape(out, text + i) : 0;
		if (!used)
			buffer_add(out, text + i, 1);
		i += MAX(used, 1);
	}
}

/* :Main holds the wrapper round main, and is compiled with it. */
void haskell_add_module(struct buffer *out, struct bytes encoded)
{
	size_t skip = starts_with((const char *)encoded.at, "ZC") ? 2 : 0;
	haskell_add_decoded(out, (struct bytes){encoded.at + skip, encoded.size - skip});
}

void haskell_add_name(struct buffer *out, const char *name, bool slow)
{
	AUTO(vec_deinit) struct buffer marks = {0};
	const char *method = strstr(name, "_$c");
	for (; name[0] == '$' && name[1] && strchr("wscf", name[1]) && name[2]; name += 2) {
		if (name[1] == 'f' && (!method || method < name))
			break;
		if (name[1] == 'f') {
			buffer_printf(&marks, ", instance %.*s", (int)(method - name - 2),
			              name + 2);
			name = method + 1;
		} else {
			buffer_add_string(&marks, name[1] == 'w'   ? ", worker"
			                          : name[1] == 's' ? ", specialised"
			                                           : ", method");
		}
	}
	if (strstr(name, "_$s"))
		buffer_add_string(&marks, ", specialised");
	if (slow)
		buffer_add_string(&marks, ", slow entry");
	buffer_add_string(out, name);
	if (marks.count)
		buffer_printf(out, " [%s]", buffer_string(&marks) + strlen(", "));
}

void haskell_add_encoded_name(struct buffer *out, struct bytes encoded, bool slow)
{
	AUTO(vec_deinit) struct buffer plain = {0};
	haskell_add_decoded(&plain, encoded);
	haskell_add_name(out, buffer_string(&plain), slow);
}

/* With no binary to show the language, it takes an encoded dot in the module, or a $ first. */
static bool spelling_is_proof(struct ghc_symbol parsed)
{
	const uint8_t *dot = memmem(parsed.module.at, parsed.module.size, "zi", 2);
	return (dot && isupper(dot[2])) || starts_with((const char *)parsed.name.at, "zd");
}

bool demangle_haskell(const struct mangled *in, struct decoded *out)
{
	struct ghc_symbol parsed = ghc_symbol_parse(in->symbol);
	if (parsed.kind != GHC_SYMBOL_EXPORTED ||
	    !(in->language == LANGUAGE_HASKELL || (!in->census && spelling_is_proof(parsed))))
		return false;
	haskell_add_module(&out->module, parsed.module);
	haskell_add_decoded(&out->name, parsed.module);
	buffer_add_string(&out->name, ".");
	haskell_add_encoded_name(&out->name, parsed.name, parsed.slow);
	return true;
}
