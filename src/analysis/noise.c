#include "analysis/noise.h"

/* Beyond this many standard deviations, the rest of the program has itself changed. */
#define PLAUSIBLE_DRIFT 4.0

static double square(double value)
{
	return value * value;
}

/* A normal variable lies further than this from its mean with the given small chance. */
static double deviations_for(double chance)
{
	double t = -2 * log(fmax(chance, 1e-12));
	return sqrt(t - log(t) - log(M_PI / 2));
}

/* Of the mean over the runs: what sampling explains, or what the runs show if that is more. */
static double variance_of_mean(const struct noise_model *model, const struct observed *observed,
                               enum side side)
{
	double runs = model->runs[side], variance = observed->variance / runs;
	if (runs > 1) {
		double spread = (observed->squares_of_shares - square(observed->shares) / runs) /
		                (runs - 1);
		variance = fmax(variance, spread * square(model->whole[side]));
	}
	return variance / runs;
}

/*
 * The rest of the program shows how fast the machine was. So the cost's change is predicted from
 * the rest's, by linear regression, and only what is left over counts.
 */
static double noise_with_drift(const struct noise_model *model, const struct change *change,
                               double sampling, double deviations)
{
	double own = (change->value[OLD] + change->value[NEW]) / 2;
	double rest = (model->whole[OLD] + model->whole[NEW]) / 2 - own;
	double rest_change = model->whole[NEW] - model->whole[OLD] - change_size(change);
	double speed = model->drift + model->uneven;
	double variance = speed * square(own) + sampling + model->stall;
	double rest_variance = speed * square(rest) + sampling + model->stall;
	if (rest_variance == 0 || fabs(rest_change) > PLAUSIBLE_DRIFT * sqrt(rest_variance))
		return deviations * sqrt(variance);
	/* A sample that falls in the one is missing from the other. */
	double covariance = model->drift * own * rest - sampling;
	double slope = fmax(covariance, 0) / rest_variance;
	double predicted = slope * rest_change * copysign(1, change_size(change));
	return predicted + deviations * sqrt(fmax(variance - slope * covariance, 0));
}

struct change noise_judge(const struct noise_model *model, const struct observed observed[SIDES],
                          double chance)
{
	struct change change = {0};
	double sampling = 0, deviations = deviations_for(chance);
	for (enum side side = OLD; side < SIDES; side++) {
		change.value[side] = observed[side].sum / model->runs[side];
		sampling += variance_of_mean(model, &observed[side], side);
	}
	if (isnan(change_size(&change)))
		return (struct change){{NAN, NAN}, NAN, false};
	/* A cost that stays the same has not changed, whatever the rest did. */
	double own = (change.value[OLD] + change.value[NEW]) / 2;
	change.noise = deviations * sqrt(sampling + model->stall + model->uneven * square(own));
	if (!model->by_shares)
		change.noise =
		        fmax(change.noise, noise_with_drift(model, &change, sampling, deviations));
	change.real = fabs(change_size(&change)) > change.noise;
	return change;
}
