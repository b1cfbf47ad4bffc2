/* The module of a Haskell procedure that has no exported symbol. */
#pragma once

#include "base/map.h"
#include "codemap/codemap.h"

/** What has been worked out about one code map. Zero-initialise it. */
struct ghc_modules {
	VEC(struct ghc_gap) gaps;
	struct map gap_by_symbol;
};

struct ghc_home {
	struct bytes module; /* z-encoded, within a symbol of the map; empty if it is not known */
	bool inferred;       /* only the order of the code speaks for it */
};

struct ghc_home ghc_module_of(struct ghc_modules *modules, const struct codemap *map,
                              struct elf_addr entry);
void ghc_modules_deinit(struct ghc_modules *modules);
