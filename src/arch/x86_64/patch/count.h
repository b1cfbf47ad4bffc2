/* The code that counts. It changes no register, no flag that may be read, and no red zone. */
#pragma once

#include "arch/x86_64/patch/writer.h"

/** Starts a stub that counts for `probe`, and gives the offset to jump to. */
uint32_t emit_count(struct writer *writer, struct probe probe, bool keep_flags);
/** Counts the indirect jump that starts `code`. */
void emit_jump_count(struct writer *writer, struct probe probe, struct bytes code);
void emit_watch(struct writer *writer, enum patch_watch watch);
