/* Takes off what linkers and optimisers add to a symbol, and finds the demangler for the rest. */
#include <ctype.h>

#include "codemap/names/demangler.h"

/* Rust's legacy symbols are well-formed C++ too, so Rust comes first. */
static bool (*const demanglers[])(const struct mangled *in, struct decoded *out) = {
        demangle_rust,    demangle_cxx,   demangle_d,       demangle_pascal,
        demangle_fortran, demangle_ocaml, demangle_haskell, demangle_ada,
};

/* What GCC and LLVM put after a dot, most often with a number after it. */
static const char *const clone_words[] = {
        "part",       "isra",      "constprop", "cold",       "lto_priv",    "llvm",   "_omp_fn",
        "_omp_cpyfn", "_loopfn",   "clone",     "localalias", "specialized", "__uniq", "argprom",
        "argelim",    "simdclone", "resume",    "destroy",    "cleanup",     "actor",
};

static bool is_number(const char *text, size_t length)
{
	return length && strspn(text, "0123456789") >= length;
}

static bool is_clone_word(const char *text, size_t length)
{
	for (size_t i = 0; i < COUNT_OF(clone_words); i++)
		if (strlen(clone_words[i]) == length && starts_with(text, clone_words[i]))
			return true;
	return false;
}

/* Where the run of suffixes at the end of the symbol starts. */
static size_t suffixes_start(const char *symbol, size_t length)
{
	/* In other symbols a dot may be part of the name, as in Go's file.cleanup. */
	bool dot_ends_name = starts_with(symbol, "_Z") || starts_with(symbol, "_R");
	for (const char *dot; (dot = memrchr(symbol, '.', length)) && dot > symbol;) {
		size_t size = symbol + length - dot - 1;
		bool numbered = symbol[length] == '.' && isdigit(symbol[length + 1]);
		bool plain = starts_with(dot, ".cold") || starts_with(dot, ".localalias");
		if (!is_number(dot + 1, size) &&
		    !(is_clone_word(dot + 1, size) && (numbered || plain || dot_ends_name)))
			break;
		length = dot - symbol;
	}
	return length;
}

/* A number alone is not a clone: it keeps apart nested or local functions of one name. */
static void add_suffixes(struct buffer *name, const char *at)
{
	while (*at) {
		size_t length = 1 + strcspn(at + 1, ".");
		bool is_clone = !isdigit(at[1]);
		if (is_clone && at[length] && isdigit(at[length + 1]))
			length += 1 + strcspn(at + length + 1, ".");
		buffer_printf(name, " [%s %.*s]", is_clone ? "clone" : "local", (int)length, at);
		at += length;
	}
}

static void decode_plain(const struct mangled *in, struct decoded *out)
{
	for (size_t i = 0; i < COUNT_OF(demanglers); i++) {
		if (demanglers[i](in, out) && out->name.count)
			return;
		out->name.count = out->module.count = 0;
	}
	buffer_add_string(&out->name, in->symbol);
}

void spelling_decode(const struct mangled *in, struct decoded *out)
{
	const char *version = *in->symbol ? strchrnul(in->symbol + 1, '@') : in->symbol;
	AUTO(free) char *symbol = mem_string(in->symbol);
	symbol[version - in->symbol] = 0;
	size_t length = suffixes_start(symbol, version - in->symbol);
	bool has_suffixes = symbol[length];
	symbol[length] = 0;
	decode_plain(&(struct mangled){symbol, in->language, in->census}, out);
	if (has_suffixes) {
		symbol[length] = '.';
		add_suffixes(&out->name, symbol + length);
	}
	/* The default version is the function that everyone means. */
	if (!starts_with(version, "@@"))
		buffer_add_string(&out->name, version);
}

void decoded_deinit(struct decoded *decoded)
{
	vec_deinit(&decoded->name);
	vec_deinit(&decoded->module);
}
