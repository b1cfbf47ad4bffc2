/* Rows of a profile, from the names that another tool has already given. */
#pragma once

#include "profile/profile.h"

/** Why a file with negative costs is refused. */
#define IMPORTED_DIFFERENCE "this is a difference of two profiles; give those to 'truprof diff'"

/** A function's row, under a name that is demangled if need be. Fill in the rest, then add it. */
struct profile_function imported_function(struct profile *profile, uint32_t binary,
                                          const char *symbol);
/** A location of which only the function's symbol is known, or with NULL only the binary. */
uint32_t imported_location(struct profile *profile, uint32_t binary, const char *symbol);
/** The stack of `locations`, innermost first, below `root`. With none, nothing of it is known. */
uint32_t imported_stack(struct profile *profile, uint32_t root, const id_vec *locations);
/** Adds the words of a command line that has lost its quotes. */
void imported_command(struct profile *profile, const char *line);
/** Records that the file ends early. `unit` is "offset" or "line". */
void imported_cut_at(struct profile *profile, const char *unit, size_t place);
/** The unit of the periods of the event that perf calls `name`. */
const char *imported_perf_unit(const char *name);
