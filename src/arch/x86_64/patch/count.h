/* The code that counts. It changes no register, and no flag or red zone that may be read. */
#pragma once

#include "arch/x86_64/patch/writer.h"

struct kept {
	bool flags, red_zone;
};

/** Starts a stub that counts for `probe`, and gives the offset to jump to. */
uint32_t emit_count(struct writer *writer, struct probe probe, struct kept kept);
/** Counts the indirect jump that starts `code`. */
void emit_jump_count(struct writer *writer, struct probe probe, struct bytes code);
void emit_watch(struct writer *writer, enum patch_watch watch);
