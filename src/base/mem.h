/* Allocation that cannot fail: without memory, truprof says so and ends. */
#pragma once

#include "base/base.h"

#define ALLOCATES __attribute__((malloc, returns_nonnull))

/** Zeroed room for `count` items. Release everything from this file with free(). */
ALLOCATES void *mem_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *mem_resize(void *old, size_t count, size_t size);
/** Room that is about to be filled whole. Unlike the others, it gives NULL if there is none. */
void *mem_try_bulk(size_t size);
ALLOCATES char *mem_string(const char *text);
ALLOCATES PRINTF(1, 2) char *mem_printf(const char *format, ...);

#define NEW(type) ((type *)mem_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)mem_zeroed(count, sizeof(type)))

/** From now on, large blocks go back to the system when freed. For work that is done in phases. */
void mem_return_early(void);

/** For allocations that a library failed to make. */
_Noreturn void mem_exhausted(void);
/** The exit status when memory runs out; 1 unless set. */
void mem_set_failure_status(int status);
