/*
 * Whole stacks for the time that perf_event's copy could not follow to the root. Those samples are
 * held back, and the thread is stopped until it is caught with such a stack, which then takes their
 * weight. So perf_event alone measures the time, and every stack is one that really was.
 */
#pragma once

#include "capture/session.h"
#include "capture/snapshot.h"

struct deep_stacks;

/** The session must have a tracer. It owns the result, as one of its samplers. */
struct deep_stacks *deep_stacks_start(struct session *session);

/** Offers a sample that has just been walked and came out cut. True if it was taken. */
bool deep_stacks_offer(struct deep_stacks *deep, const struct raw_sample *sample,
                       struct reach near);
