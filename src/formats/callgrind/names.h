/*
 * The profile's functions for callgrind's. Where callgrind found no symbol it gives an address for
 * a name, and the code map is asked.
 */
#pragma once

#include "formats/binaries.h"
#include "formats/callgrind/parser.h"

struct callgrind_object {
	uint32_t path;
	struct map unnamed;        /* the addresses of its functions without names, as keys */
	struct resolver *resolver; /* NULL unless the file that ran is at hand */
	uint32_t binary;
};

/** Initialise as {.profile = profile, .binaries = binaries}. */
struct callgrind_names {
	struct profile *profile;
	struct binaries *binaries;
	struct map object_ids;
	VEC(struct callgrind_object) objects;
	struct map demangled; /* from the id of one string to that of another */
};

void callgrind_names_deinit(struct callgrind_names *names);

/** Call this for every function, then callgrind_names_find_binaries, before those below. */
void callgrind_names_survey(struct callgrind_names *names, struct callgrind_function function);
void callgrind_names_find_binaries(struct callgrind_names *names, uint64_t ran_by_ns);

uint32_t callgrind_names_binary(struct callgrind_names *names, uint32_t path);
/** NO_ID for code of which nothing is known. `address`, unless UNKNOWN, lies in the function. */
uint32_t callgrind_names_function(struct callgrind_names *names, struct callgrind_function function,
                                  uint64_t address);
/** False for a jump into the middle of a function, which callgrind may take for a call. */
bool callgrind_names_is_entry(struct callgrind_names *names, struct callgrind_function callee,
                              uint32_t id);
