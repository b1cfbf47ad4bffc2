/*
 * Names a process's generated code from its perf map or jitdump file. JIT compilers buffer what
 * they write, so this happens once, after the last sample. Until then each address is an unnamed
 * location.
 */
#pragma once

#include "process/converter.h"

/** The object that stands for the process's generated code; it is made on first use. */
struct object *jit_object(struct converter *converter, struct process *process);
void jit_destroy(struct jit *jit);

/** True if the mapping is no code but announces a jitdump file, which is then noted. */
bool jit_notice_dump(struct converter *converter, struct process *process,
                     const struct raw_mapping *mapping);
/** A new location for an address in an OBJECT_GENERATED. */
uint32_t jit_add_location(struct converter *converter, struct object *object, uint64_t address);
/** Takes a sample whose names may depend on its time, to add it when they are known. */
bool jit_hold_sample(const struct process *process, const struct profile_sample *sample);
/** Names the object's locations and adds the samples that it holds. */
void jit_finish(struct converter *converter, struct object *object);
