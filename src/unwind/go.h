/* Go's frames, from its own table of functions, and its switches between stacks. */
#pragma once

#include "binary/go_table.h"
#include "unwind/inferred.h"
#include "unwind/walk.h"

/** NULL if the table cannot tell. `*address` comes back as the one that names the frame. */
const struct unwind_rule *go_rule(const struct inference *inference, const struct go_table *table,
                                  struct elf_addr *address, enum pc_kind kind);

enum go_switch {
	GO_SWITCHED,  /* the registers are now those that the goroutine left off with */
	GO_ON_OWN,    /* the goroutine has not left its stack */
	GO_NO_CALLER, /* the thread runs no goroutine */
	GO_UNKNOWN,
};

/** In a function that runs code on the thread's own stack for a goroutine, goes back to that. */
enum go_switch go_leave_system_stack(struct walk *walk);
