/* Downloads debug files. libdebuginfod, and with it libcurl, is loaded only by the first call. */
#pragma once

#include "base/error.h"

/**
 * Gives the path, to be freed, of the debug file with this build id in libdebuginfod's cache, after
 * asking the servers of DEBUGINFOD_URLS if it is not there yet. Safe from any thread.
 */
MUST_USE struct error *debuginfod_fetch(struct bytes build_id, char **ret);
