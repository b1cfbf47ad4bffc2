/* Numbers as people read them. */
#pragma once

#include "profile/profile.h"

/** Returned by value, so `.text` lasts to the end of the expression. */
struct amount {
	char text[48];
};

/** "1,234,567"; "-" for UNKNOWN. */
struct amount amount_count(uint64_t count);
/** "1.94 s", "870 ms": three figures. */
struct amount amount_time(double nanoseconds);
/** "66.6%" of a share from 0 to 1. Only exactly none is "0.0%", and only all "100.0%". */
struct amount amount_percent(double share);
/** A time if the event's unit is one, otherwise a count. */
struct amount amount_of_event(const struct profile *profile, uint32_t event, uint64_t weight);
/** The same for a mean, which may have a fraction. */
struct amount amount_mean(const struct profile *profile, uint32_t event, double weight);

/** What to write over a column of the event's amounts. */
const char *event_heading(const struct profile *profile, uint32_t event);

static inline const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}
