/* The profile's events for those of a perf.data file. */
#pragma once

#include "formats/perf/header.h"

/** Whether it only tracks mappings and tasks, and takes no samples. */
bool perf_event_is_dummy(const struct perf_event *event);
bool perf_event_has_stacks(const struct perf_event *event);
/** Whether its stacks in user mode come from the processor's record of calls (LBR). */
bool perf_event_has_call_branches(const struct perf_event *event);
uint32_t perf_event_add(const struct perf_header *header, const struct perf_event *event,
                        struct profile *profile);
/** An EM_ value; EM_NONE for one whose stacks cannot be unwound. */
uint16_t perf_machine(const struct perf_header *header);
