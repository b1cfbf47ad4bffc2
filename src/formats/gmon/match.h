/* Finds the functions of a profile from any source in a program. */
#pragma once

#include "formats/gmon/image.h"

/** The costliest executable that the profile names and that is still as it ran, or NULL. */
struct image *match_main_program(const struct profile *profile);

/**
 * For each function of the profile, the program's, or NO_ID. Those with no address go by name. It
 * is an error if the profile is of another build.
 */
MUST_USE struct error *match_functions(const struct image *program, const struct profile *profile,
                                       id_vec *ret);
