/* The unwind rules of one binary, from whatever it offers. They belong to one thread. */
#pragma once

#include "binary/debug_file.h"
#include "unwind/rule.h"

struct unwind_tables;

/** Nothing is read until it is needed. The arguments must outlive the result. */
struct unwind_tables *unwind_tables_create(const struct binary *binary,
                                           const struct debug_search *search);
void unwind_tables_destroy(struct unwind_tables *tables);
DEFINE_DESTROY(unwind_tables_destroy, struct unwind_tables)

/**
 * Never NULL, and lives as long as `tables`. `*address` comes back as the one that names the frame:
 * for a return address, that is within the call. This is slow, so keep the answer.
 */
const struct unwind_rule *unwind_tables_find(struct unwind_tables *tables, struct elf_addr *address,
                                             enum pc_kind kind);

/** For code that belongs to no binary. */
const struct unwind_rule *unwind_rule_of_kind(enum rule_kind kind);
