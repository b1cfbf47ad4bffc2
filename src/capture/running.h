/* CPU time without perf_event: a stop's stack takes all that its thread used since the last. */
#pragma once

#include "capture/watch.h"

void running_look(struct session *session, struct stop_client *client, struct watch *watch,
                  uint64_t now);
void running_take_stop(struct session *session, struct watch *watch, struct stop *stop);
