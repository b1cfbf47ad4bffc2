/* Reads a saved profile. */
#pragma once

#include "base/error.h"
#include "profile/profile.h"

bool profile_is_saved_in(struct bytes file);

/** Fills an empty profile. A file that ends early gives what it holds, marked unfinished. */
MUST_USE struct error *profile_load(struct bytes file, struct profile *profile);
