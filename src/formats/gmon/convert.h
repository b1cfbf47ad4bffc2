/* Puts what a gmon.out can hold of any profile into that form. */
#pragma once

#include "formats/gmon/gmon.h"
#include "formats/gmon/image.h"

/** Fills an empty `gmon` with the part that lies in `program`. `notes` is told what is lost. */
MUST_USE struct error *gmon_from_profile(const struct profile *profile, uint32_t event,
                                         const struct image *program, struct gmon *gmon,
                                         struct interner *notes);
