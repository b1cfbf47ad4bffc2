/* What the recorder needs of the machine. */
#pragma once

#include "base/error.h"

/** Raises this process's limits and priority as far as it may. Its later children inherit them. */
void resources_claim(void);
/** Fails if too few descriptors are left to read binaries and follow threads. */
struct error *resources_check(void);
