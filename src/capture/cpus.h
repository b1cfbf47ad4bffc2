/* The CPUs that a program may run on. */
#pragma once

#include <sys/types.h>

#include "base/vec.h"

/** Appends their numbers: those online, and any others that the thread's affinity names. */
void cpus_list(pid_t tid, id_vec *ret);
