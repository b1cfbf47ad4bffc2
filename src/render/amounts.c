#include "render/amounts.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

struct amount amount_count(uint64_t count)
{
	if (count == UNKNOWN)
		return (struct amount){"-"};
	char digits[24];
	int length = snprintf(digits, sizeof(digits), "%" PRIu64, count);
	struct amount amount = {0};
	for (int i = 0, at = 0; i < length; i++) {
		if (i > 0 && (length - i) % 3 == 0)
			amount.text[at++] = ',';
		amount.text[at++] = digits[i];
	}
	return amount;
}

static struct amount three_figures(double value, const char *unit)
{
	struct amount amount;
	int decimals = value == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
	snprintf(amount.text, sizeof(amount.text), "%.*f%s", decimals, value, unit);
	return amount;
}

struct amount amount_time(double nanoseconds)
{
	static const char *const units[] = {" ns", " us", " ms", " s"};
	size_t unit = 0;
	for (; unit + 1 < COUNT_OF(units) && nanoseconds >= 999.5; unit++)
		nanoseconds /= 1000;
	return three_figures(nanoseconds, nanoseconds == 0 ? "" : units[unit]);
}

struct amount amount_percent(double share)
{
	if (share > 0 && share < 0.0005)
		return (struct amount){"<0.1%"};
	if (share < 1 && share >= 0.9995)
		return (struct amount){">99.9%"};
	struct amount amount;
	snprintf(amount.text, sizeof(amount.text), "%.1f%%", 100 * share);
	return amount;
}

struct amount amount_of_event(const struct profile *profile, uint32_t event, uint64_t weight)
{
	double unit = profile_event_unit_ns(profile, event);
	return unit && weight != UNKNOWN ? amount_time(weight * unit) : amount_count(weight);
}

struct amount amount_mean(const struct profile *profile, uint32_t event, double weight)
{
	double unit = profile_event_unit_ns(profile, event);
	if (unit)
		return amount_time(weight * unit);
	return weight < 1000 || weight >= (double)INT64_MAX ? three_figures(weight, "")
	                                                    : amount_count(llround(weight));
}

const char *event_heading(const struct profile *profile, uint32_t event)
{
	const char *name = profile_event_name(profile, event);
	if (equal(name, "samples"))
		return "Samples";
	return profile_event_unit_ns(profile, event) ? "Time" : name;
}
