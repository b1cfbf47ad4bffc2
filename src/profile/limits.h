/* Refuses a profile whose few rows would stand for more than a report can hold. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

MUST_USE struct error *profile_check_limits(const struct profile *profile);
/** For a reader that knows the depth of a stack before it has spent memory on it. */
MUST_USE struct error *profile_check_depth(uint64_t depth);
