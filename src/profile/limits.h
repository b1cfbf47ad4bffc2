/* Refuses a profile whose few rows would stand for more than a report can hold. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

MUST_USE struct error *profile_check_limits(const struct profile *profile);
/* For a reader that knows these before it has spent time and memory on them. */
MUST_USE struct error *profile_check_events(uint64_t count);
MUST_USE struct error *profile_check_depth(uint64_t depth);
