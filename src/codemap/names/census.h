/* What a binary's symbols, taken together, tell of its languages and modules. */
#pragma once

#include "base/interner.h"
#include "codemap/codemap.h"

/** Set `sources` and zero the rest. The symbols are read only if a name needs them. */
struct census {
	const struct codemap_sources *sources;
	bool taken;
	bool has_gnat, has_ocaml;
	bool rules_out_ada;        /* it lists its source files, and nothing speaks of Ada */
	bool lists_ada_units;      /* all of them are among the modules */
	struct interner modules;   /* of Ada and D, with dots */
	struct interner ada_roots; /* the first parts of Ada units' names */
};

/** Returns `census`, with its fields filled in. */
const struct census *census_take(struct census *census);
void census_deinit(struct census *census);

/** The length of the longest module that `name` lies within, or 0. */
size_t census_module_length(const struct census *census, const char *name);
bool census_has_ada_root(const struct census *census, const char *text, size_t length);
