/* The colour of a function in a picture: it tells what kind of binary the function is in. */
#pragma once

#include "analysis/groups.h"

/** In degrees, or NO_ID for what is not a function. */
uint32_t hue_of_group(const struct groups *groups, uint32_t group);
