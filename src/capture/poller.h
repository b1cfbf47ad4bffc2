/* Looks at every thread once a period, to sample those that run or those that sleep. */
#pragma once

#include "capture/session.h"

/**
 * Adds it to the session's samplers. With `running`, it samples CPU time through the session's
 * tracer, and keeps the tasks' names up to date. It samples sleep if the session has that event.
 */
MUST_USE struct error *poller_start(struct session *session, bool running);
