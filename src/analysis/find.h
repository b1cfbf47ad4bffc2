/* Finds what a user means by a name. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

/**
 * Appends the functions that `name` fits best: by their name, symbol or an alias; failing that, as
 * a bare name without parameters or outer scopes; failing that, as a pattern with * and ?.
 * The error for none suggests a near name.
 */
MUST_USE struct error *find_functions(const struct profile *profile, const char *name, id_vec *ret);

/** With NULL, the first event that has a cost, or NO_ID if the profile has none. */
MUST_USE struct error *find_event(const struct profile *profile, const char *name, uint32_t *ret);
/** Whether `event` is `name` as perf may spell it: "cycles:u" and "cpu/cycles/" are "cycles". */
bool event_is(const char *event, const char *name);
