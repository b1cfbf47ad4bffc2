/* How much each row of a table would vary if the program ran again at the same speed. */
#pragma once

#include "analysis/table.h"

/** Of a weight, given the whole. */
struct row_variance {
	double self, total;
};

/**
 * By group; free it. Samples are evenly spaced, not drawn at random, so a function that runs in
 * long stretches is measured far better than their number suggests. That is taken into account
 * where the profile has kept its times.
 */
struct row_variance *table_variances(const struct table *table, double machine_noise);
