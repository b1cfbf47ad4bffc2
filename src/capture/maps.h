/* Learns a live process's mappings from /proc, where no event tells of them. */
#pragma once

#include "process/converter.h"

/** Gives the converter the mappings that it lacks. True if one took the place of a known one. */
bool maps_refresh(struct converter *converter, struct task_ids task);
