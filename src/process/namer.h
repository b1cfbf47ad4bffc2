/*
 * Names locations on worker threads, so that debug information is read while the program still
 * runs. The functions here are all for the thread that owns the profile.
 */
#pragma once

#include "process/object.h"

struct namer;

/** `kernel_symbols` is a file such as /proc/kallsyms, or NULL. Objects must outlive the namer. */
struct namer *namer_create(const char *kernel_symbols);
void namer_destroy(struct namer *namer);

/** Asks for the name of `address` in a binary or the kernel. With NO_ID, it only gets ready. */
void namer_ask(struct namer *namer, struct object *object, uint64_t address, uint32_t location);
/**
 * Hands the new questions to the workers. Enters the answers so far, or with `wait` all, in the
 * profile, and lists their locations.
 */
void namer_collect(struct namer *namer, bool wait, struct profile *profile, id_vec *named);
