/* Where a live process keeps the files that name its generated code. */
#pragma once

#include "process/converter.h"

/** An object source's `find_jit_home`. */
bool live_jit_home(struct object_source *source, uint32_t pid, struct jit_home *home);
