/* Tells GHC's garbage collector from the rest of its runtime where there are no symbols. */
#pragma once

#include "codemap/codemap.h"

/** True for the functions that run a collection and for those that do most of its work. */
bool ghc_is_collector(const struct codemap *map, const struct function *function);
