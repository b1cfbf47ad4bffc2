/* What `record` prints when the command has ended. */
#pragma once

#include <stdio.h>

#include "profile/profile.h"

/** The hottest functions of the first event, the quality line and the notes. */
void render_summary(FILE *out, const struct profile *profile);
