/* The running kernel's functions. */
#pragma once

#include "base/error.h"
#include "codemap/codemap.h"

#define KALLSYMS_LIVE "/proc/kallsyms"

struct kallsyms;

/** Opens a file in the format of KALLSYMS_LIVE. Of that one, it reads no more than it must. */
MUST_USE struct error *kallsyms_load(const char *path, struct kallsyms **ret);
void kallsyms_destroy(struct kallsyms *symbols);
DEFINE_DESTROY(kallsyms_destroy, struct kallsyms)

/** The runtime address of an early symbol in such a file; 0 if it is absent or hidden. */
uint64_t kallsyms_address_of(const char *path, const char *symbol);

/**
 * The function at a runtime address, or NULL; it lives as long as `symbols`. Its `module` is the
 * loadable module, if it is in one. Its entry and *offset count from the start of the kernel or
 * the module, so that they do not reveal where the kernel was loaded.
 */
const struct function *kallsyms_find(struct kallsyms *symbols, uint64_t address, uint64_t *offset);
