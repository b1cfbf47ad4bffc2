/*
 * Time off the CPU. A sleeping thread's stack can be read without waking it, as /proc gives its
 * stack pointer and its address. Only where the walk needs more registers is it stopped, once.
 */
#pragma once

#include "capture/watch.h"

void sleeping_look(struct session *session, struct stop_client *client, struct watch *watch,
                   uint64_t now);
void sleeping_take_stop(struct session *session, struct watch *watch, struct stop *stop);
/** Adds the rest of the thread's sleep, if it was asleep. */
void sleeping_end(struct session *session, struct watch *watch, uint64_t now);
