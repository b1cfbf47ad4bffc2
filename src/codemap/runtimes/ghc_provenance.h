/* The records that -finfo-table-map leaves in a program's data, in the layouts of GHC 9.6 and 9.10.
 */
#pragma once

#include "binary/binary.h"

/** The texts live as long as the binary. */
struct ghc_provenance {
	uint64_t entry;
	const char *table;   /* such as go_r1jU_info; not z-encoded */
	const char *binding; /* the source's name for what holds it, or "" */
	const char *module;
};
typedef VEC(struct ghc_provenance) ghc_provenance_vec;

/** Fills an empty vector, in order of entry. It needs no symbols. */
void ghc_provenance_read(const struct binary *binary, ghc_provenance_vec *ret);
