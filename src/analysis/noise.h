/* Whether a cost has changed by more than chance. docs/comparing.md explains the model. */
#pragma once

#include "analysis/diff.h"

/** One cost, summed over the runs of a side. */
struct observed {
	double sum;
	double variance;                  /* from sampling */
	double shares, squares_of_shares; /* of each run's whole */
};

/** What is the same for all costs. */
struct noise_model {
	double runs[SIDES];
	double whole[SIDES];  /* the mean of a run */
	double stall;         /* variance that any sampled cost has, however small it is */
	double drift, uneven; /* relative variances of speed: of all functions, and of each alone */
	bool by_shares;
};

/** `chance` is how often a cost that has not changed may be said to have. */
struct change noise_judge(const struct noise_model *model, const struct observed observed[SIDES],
                          double chance);
