/* Runs one recording: starts the command and the samplers, and saves the profile as it grows. */
#pragma once

#include "capture/front.h"
#include "capture/session.h"

/**
 * Fills an empty profile, and writes it to `output`, which takes its name once the command runs.
 * *status is what truprof should end with; after an error, 0 stands for its own failure.
 */
MUST_USE struct error *record(const struct record_settings *settings, struct front *front,
                              struct output *output, struct profile *profile, int *status);
