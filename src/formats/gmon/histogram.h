/* Shares a histogram's samples among the functions that its bins cover. */
#pragma once

#include "formats/gmon/gmon.h"
#include "formats/gmon/image.h"

/** Whether it has just the number of bins that glibc gives to its range. */
bool histogram_is_glibcs(const struct gmon_histogram *histogram, struct gmon_target target);

/** Adds samples of the first event. `program` may be NULL. `bias` is taken off each address. */
void histogram_add_samples(const struct gmon_histogram *histogram, struct gmon_target target,
                           uint64_t bias, struct image *program, struct profile *profile);
