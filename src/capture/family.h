/* Finds the threads and descendants of a process in /proc, where no event tells of them. */
#pragma once

#include "capture/session.h"

/** Adds a sampler that enters them in the session's tasks as they appear. */
void family_start(struct session *session);
