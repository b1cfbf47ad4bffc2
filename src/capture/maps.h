/* Learns a live process's mappings from /proc, where no event tells of them. */
#pragma once

#include "process/converter.h"

struct live_mapping {
	struct raw_mapping raw;
	bool executable;
};

struct maps {
	VEC(struct live_mapping) all; /* in order of address; empty if they cannot be read */
	char *text;
};

void maps_read(struct task_ids task, struct maps *ret);
void maps_deinit(struct maps *maps);
DEFINE_DEINIT(maps_deinit, struct maps)

enum maps_change { MAPS_UNCHANGED, MAPS_ADDED, MAPS_REPLACED };

/** Gives the converter the mappings that it lacks. */
enum maps_change maps_refresh(struct converter *converter, struct task_ids task);
