/* Reads the profiles that are to be compared. */
#pragma once

#include "analysis/diff.h"
#include "cli/input.h"

/** Zero it, add OLD and then NEW, and compare them. */
struct sides {
	VEC(struct input) inputs; /* one for each of the diff's runs */
	struct diff diff;
};

/** Each of the files is one run. */
MUST_USE struct error *sides_add(struct sides *sides, enum side side,
                                 const struct input_options *options, enum group_by by,
                                 char *const *paths, size_t count);
void sides_compare(struct sides *sides, double machine_noise);
/** As input_warn or input_warn_beside_text, for each run. */
void sides_warn(const struct sides *sides, bool beside_text);
void sides_deinit(struct sides *sides);
DEFINE_DEINIT(sides_deinit, struct sides)

/** The first run of NEW, which a page shows beside the comparison. */
static inline const struct input *sides_new(const struct sides *sides)
{
	return &sides->inputs.at[sides->diff.run_count[OLD]];
}
