/* Turns the settings into a profile's opening facts and a set of samplers. */
#pragma once

#include "capture/session.h"

/** Enters the command, the host and the events. */
MUST_USE struct error *setup_profile(struct session *session);
MUST_USE struct error *setup_samplers(struct session *session);
