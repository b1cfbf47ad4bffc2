/* Runs DWARF call frame instructions. */
#pragma once

#include "binary/frames.h"
#include "unwind/rule.h"

/** The rule at `address`, which `fde` covers. Its expressions live as long as `table`. */
bool cfi_rule_at(const struct frame_table *table, const struct fde *fde, struct elf_addr address,
                 struct rule_draft *ret);
