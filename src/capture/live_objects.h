/* Opens the binaries of running processes as they are mapped, and holds on to them. */
#pragma once

#include "process/converter.h"

struct object_source *live_objects_create(bool debuginfod);
void live_objects_destroy(struct object_source *source);
