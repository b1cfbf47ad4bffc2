/* Code that all the stubs of a binary share. It is copied to their start. */
#pragma once

#include "base/base.h"

/** The numbers are offsets in `code`. */
struct routines {
	uint32_t size;
	/** From a tag in %eax, `from` in %rcx and `to` in %rdx, to an arc's offset in %rax. */
	uint32_t find_with_target;
	uint32_t find; /* `to` is 0 */
	/** Stops for the tracer, at `doorbell`. It changes no register or flag. */
	uint32_t ring, doorbell;
	uint32_t ring_for_system_call;
	uint8_t code[];
};

extern const struct routines x86_64_routines;

/** At the doorbell, the function's first three arguments are this far below the stack pointer. */
enum { SAVED_ARGUMENTS = 24 };
