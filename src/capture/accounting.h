/* Sets the sampled CPU time against what the kernel charged, so that none goes missing unsaid. */
#pragma once

#include "capture/proc.h"
#include "capture/session.h"

struct accounting {
	struct cpu_time at_start, latest;
};

void accounting_start(struct accounting *accounting, const struct session *session);
/** Call it now and then: the time of a process that is not our child is gone once it ends. */
void accounting_update(struct accounting *accounting, const struct session *session);
/** Fills in the profile's unsampled and unseen time. */
void accounting_finish(struct accounting *accounting, const struct session *session,
                       bool command_ended);
