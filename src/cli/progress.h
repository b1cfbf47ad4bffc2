/* A line on standard error during a wait of over a second, if that is a terminal. */
#pragma once

#include "base/base.h"

struct progress;

/** NULL where nothing would be shown; the other functions accept that. */
struct progress *progress_create(void);
/** Says what is being done from now on. */
PRINTF(2, 3) void progress_set(struct progress *progress, const char *format, ...);
/** Wipes the line. Nothing else may write to the terminal before this. */
void progress_destroy(struct progress *progress);
DEFINE_DESTROY(progress_destroy, struct progress)
