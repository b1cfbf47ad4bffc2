/* How unevenly costs are spread over the runs of a merged profile, such as the ranks of a job. */
#pragma once

#include "analysis/table.h"

struct spread {
	uint64_t least, most; /* that any one run has; a run may have none */
	uint32_t most_run;    /* its name: a string, or NO_ID */
};

struct imbalance {
	size_t runs; /* with fewer than 2, there is nothing else */
	struct spread whole;
	VEC(struct spread) rows; /* of self costs, by group */
};

void imbalance_init(struct imbalance *imbalance, const struct table *table);
void imbalance_deinit(struct imbalance *imbalance);
DEFINE_DEINIT(imbalance_deinit, struct imbalance)

/** The most over the mean, where all runs together have `sum`: 1 is even. */
static inline double imbalance_ratio(const struct imbalance *imbalance, struct spread spread,
                                     uint64_t sum)
{
	return sum ? (double)spread.most * imbalance->runs / sum : NAN;
}
