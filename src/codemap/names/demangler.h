/* What the demanglers share. Each is a file, and a row of the table in spelling.c. */
#pragma once

#include "base/buffer.h"
#include "codemap/names/census.h"

enum language {
	LANGUAGE_UNKNOWN,
	LANGUAGE_OTHER, /* known, and none of those below */
	LANGUAGE_ADA,
	LANGUAGE_FORTRAN,
	LANGUAGE_HASKELL,
	LANGUAGE_COUNT
};

/** A symbol, and what is known of it apart from its spelling. */
struct mangled {
	const char *symbol;
	enum language language;
	struct census *census; /* of its binary; NULL if there is none at hand */
};

/** Ends the name of a module that is likely, but not proven. */
#define INFERRED_MARK "?"

struct decoded {
	struct buffer name;
	struct buffer module; /* empty unless the symbol tells it */
};

void decoded_deinit(struct decoded *decoded);
DEFINE_DEINIT(decoded_deinit, struct decoded)

/** Decodes any symbol, with its version and clone suffixes; what no demangler takes is copied. */
void spelling_decode(const struct mangled *in, struct decoded *out);

/* Each gets a symbol without those suffixes. False, perhaps with part of a name written, unless
 * the symbol is shown to be of that language. */
bool demangle_ada(const struct mangled *in, struct decoded *out);
bool demangle_cxx(const struct mangled *in, struct decoded *out);
bool demangle_d(const struct mangled *in, struct decoded *out);
bool demangle_fortran(const struct mangled *in, struct decoded *out);
bool demangle_haskell(const struct mangled *in, struct decoded *out);
bool demangle_ocaml(const struct mangled *in, struct decoded *out);
bool demangle_pascal(const struct mangled *in, struct decoded *out);
bool demangle_rust(const struct mangled *in, struct decoded *out);

typedef int libiberty_demangler(const char *symbol, int options,
                                void (*put)(const char *text, size_t size, void *context),
                                void *context);
/** Runs one of libiberty's demanglers, within limits on lengths and time. D's needs DMGL_DLANG. */
bool demangle_bounded(libiberty_demangler *demangler, const char *symbol, int options,
                      struct buffer *name);
