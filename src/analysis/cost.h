/* An amount of one event, with what is needed to say how sure it is. */
#pragma once

#include <math.h>

#include "profile/profile.h"

/** A normal variable lies within this many standard deviations of its mean 95 times in 100. */
#define Z_95 1.96

struct cost {
	uint64_t weight; /* in the event's unit */
	uint64_t samples;
	double squares; /* of the samples' weights: the variance of `weight` */
};

static inline struct cost cost_of_sample(const struct profile_sample *sample)
{
	double weight = sample->weight;
	return (struct cost){sample->weight, sample->count,
	                     sample->count ? weight * weight / sample->count : 0};
}

static inline void cost_add(struct cost *sum, struct cost part)
{
	sum->weight = add_capped(sum->weight, part.weight);
	sum->samples = add_capped(sum->samples, part.samples);
	sum->squares += part.squares;
}

/** From 0 to 1; 0 of an empty whole. */
static inline double share_of(double part, double whole)
{
	return whole > 0 ? part / whole : 0;
}

/** The variance of the share that `part` has of `whole`. Samples may differ in weight. */
static inline double cost_share_variance(struct cost part, struct cost whole)
{
	double share = share_of(part.weight, whole.weight);
	double others = fmax(whole.squares - part.squares, 0);
	return share_of((1 - share) * (1 - share) * part.squares + share * share * others,
	                (double)whole.weight * whole.weight);
}
