/* The files in which a JIT compiler names its code. After an error, what was read still holds. */
#pragma once

#include "base/error.h"
#include "process/jit/table.h"

/** /tmp/perf-PID.map: lines of START SIZE NAME. */
MUST_USE struct error *jit_read_perf_map(struct bytes file, struct jit_table *table);
/** jit-PID.dump. *monotonic tells whether its times are by CLOCK_MONOTONIC. */
MUST_USE struct error *jit_read_dump(struct bytes file, struct jit_table *table, bool *monotonic);
