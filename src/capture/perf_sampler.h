/* Samples with perf_event: the kernel copies the registers and the top of the stack. */
#pragma once

#include "capture/session.h"

/** Adds it to the session's samplers. */
MUST_USE struct error *perf_sampler_start(struct session *session);
