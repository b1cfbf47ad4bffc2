/* The symbols that GHC gives to code. */
#pragma once

#include "base/base.h"

enum ghc_symbol_kind {
	GHC_SYMBOL_FOREIGN,  /* not of GHC's making */
	GHC_SYMBOL_EXPORTED, /* [package_]Module_name_info, z-encoded */
	GHC_SYMBOL_EXPOSED, /* _Module_name_unique_info: a label before a local procedure's table */
	GHC_SYMBOL_INTERNAL, /* a procedure or a block that is known only by a number */
	GHC_SYMBOL_RUNTIME,  /* hand-written Cmm, such as stg_upd_frame_info */
};

/** Parts of the symbol's own text, for the kinds that have them. */
struct ghc_symbol {
	enum ghc_symbol_kind kind;
	struct bytes module, name;
	bool slow; /* the entry that takes a function's arguments from the stack */
};

/** C could spell any of these: ask only about code that is not known to be C. */
struct ghc_symbol ghc_symbol_parse(const char *symbol);
