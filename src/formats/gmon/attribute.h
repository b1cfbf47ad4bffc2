/* Turns the addresses of a gmon.out into a profile. */
#pragma once

#include "formats/gmon/gmon.h"
#include "formats/gmon/image.h"

/** What the program's files look like, as far as that is known. `program` may be NULL. */
struct gmon_target gmon_target_of(const struct image *program);

/** Fills an empty profile. Without a program, addresses stay unnamed. */
MUST_USE struct error *gmon_attribute(const struct gmon *gmon, struct image *program,
                                      struct profile *profile);

/** A stand-in for the function that holds an address, where that is not known. */
uint32_t gmon_unknown_function(struct profile *profile, uint32_t binary, uint64_t address);
