/* Where a procedure of GHC's ends, when no symbol tells. */
#pragma once

#include "codemap/survey.h"

/** The end of `range` without the no-ops that align what follows. It decodes nothing. */
uint64_t ghc_trim_padding(const struct binary *binary, struct range range);

struct ghc_routine {
	uint64_t end;
	uint64_t next_entry; /* the range's end if nothing follows */
};

/**
 * Reads the routine that starts `range`. The runtime's own routines may have no table, or that of a
 * return point, so only their code shows where one ends and the next begins.
 */
struct ghc_routine ghc_read_routine(const struct codemap *map, struct range range);
