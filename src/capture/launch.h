/* Starts the command in two steps, so that samplers can be set on its process before exec. */
#pragma once

#include "capture/front.h"

enum { EXIT_OWN_FAILURE = 125, EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNAL = 128 };

struct launch {
	pid_t pid;  /* 0 if there is no process */
	int socket; /* while the process waits; otherwise -1 */
	const char *program;
};

/** With `needs_stdout`, the command's standard output goes to standard error. */
MUST_USE struct error *launch_prepare(struct launch *launch, char **command,
                                      const struct front *front, bool needs_stdout);
/** Returns once the program has been loaded. If that fails, *status tells why. */
MUST_USE struct error *launch_release(struct launch *launch, int *status);
/** Ends a process that was never released. Accepts a zeroed launch. */
void launch_deinit(struct launch *launch);
