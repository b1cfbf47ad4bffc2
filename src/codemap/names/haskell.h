/* Names for Haskell procedures that export no symbol. */
#pragma once

#include "codemap/names/demangler.h"
#include "codemap/runtimes/ghc_module.h"

/** Adds the text that GHC's z-encoding spells as `encoded`. */
void haskell_add_decoded(struct buffer *out, struct bytes encoded);
/** Adds a module's name, as its symbols spell it. */
void haskell_add_module(struct buffer *out, struct bytes encoded);
/** Adds a z-encoded name, with what the optimiser put before it moved to marks after it. */
void haskell_add_name(struct buffer *out, struct bytes encoded, bool slow);

/** Leaves `out` empty if not even the module is known. */
void haskell_name_local(struct ghc_modules *modules, const struct codemap *map,
                        const struct function *function, struct decoded *out);
