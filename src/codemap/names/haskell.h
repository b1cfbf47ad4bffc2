/* Names for Haskell procedures that export no symbol. */
#pragma once

#include "codemap/names/demangler.h"
#include "codemap/runtimes/ghc_module.h"
#include "codemap/runtimes/ghc_provenance.h"

/** Adds the text that GHC's z-encoding spells as `encoded`. */
void haskell_add_decoded(struct buffer *out, struct bytes encoded);
/** Adds a module's name, as its symbols spell it. */
void haskell_add_module(struct buffer *out, struct bytes encoded);
/** Adds a name, with what the optimiser put before it moved to marks after it. */
void haskell_add_name(struct buffer *out, const char *name, bool slow);
/** The same, for a z-encoded one. */
void haskell_add_encoded_name(struct buffer *out, struct bytes encoded, bool slow);

/** What has been worked out about one code map. Zero-initialise it. */
struct haskell_names {
	struct ghc_modules modules;
	ghc_provenance_vec provenance;
	bool provenance_read;
};

void haskell_names_deinit(struct haskell_names *names);

/** Leaves `out` empty if not even the module is known. */
void haskell_name_local(struct haskell_names *names, const struct codemap *map,
                        const struct function *function, struct decoded *out);
