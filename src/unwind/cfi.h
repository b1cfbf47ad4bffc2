/* Runs DWARF call frame instructions. */
#pragma once

#include "binary/frames.h"
#include "unwind/rule.h"

/** The rule at `address`, which `fde` covers. Its expressions live as long as `table`. */
bool cfi_rule_at(const struct frame_table *table, const struct fde *fde, struct elf_addr address,
                 struct rule_draft *ret);
/**
 * Whether the entry describes its frame in one go, and never its end. Clang before 15 writes such
 * entries for aarch64: they hold at calls, and are wrong in prologues and epilogues.
 */
bool cfi_is_coarse(const struct frame_table *table, const struct fde *fde);
