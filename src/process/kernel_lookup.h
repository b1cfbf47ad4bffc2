/*
 * Asks the running kernel which symbol an address is in. That takes microseconds, where listing all
 * of /proc/kallsyms takes 40 ms or more.
 */
#pragma once

#include "base/base.h"

struct kernel_lookup;

struct kernel_answer {
	const char *symbol;
	const char *module; /* NULL in the kernel proper */
	uint64_t start, size;
};

/** NULL where that is not allowed: it takes Linux 5.13, CAP_BPF, CAP_PERFMON and no seccomp. */
struct kernel_lookup *kernel_lookup_create(void);
void kernel_lookup_destroy(struct kernel_lookup *lookup);
/** False if the kernel names nothing there. The answer's strings last until the next call. */
bool kernel_lookup_find(struct kernel_lookup *lookup, uint64_t address, struct kernel_answer *ret);
