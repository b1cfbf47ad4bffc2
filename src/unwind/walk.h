/* Follows a stack from its registers to its root. It does no I/O of its own. */
#pragma once

#include "base/vec.h"
#include "unwind/memory.h"
#include "unwind/rule.h"

enum walk_end {
	WALK_ROOT,
	WALK_STACK_CUT,   /* it needed memory that could not be had */
	WALK_NO_REGISTER, /* it needed a register that is not known */
	WALK_NO_RULE,
	WALK_LOOP,
	WALK_AT_LIMIT,
};

/** What is known of one address. */
struct site {
	const struct unwind_rule *rule;
	uint32_t location; /* means nothing to the walk, which only lists it */
};

struct walk {
	const struct register_layout *layout;
	struct registers registers; /* used up by the walk */
	struct thread_memory *memory;
	struct site (*site_at)(void *context, uint64_t pc, enum pc_kind kind);
	void *context;
	size_t frames_left; /* used up by the walk; at most STACK_DEPTH_LIMIT */
};

/** Appends the location of each frame, innermost first. */
enum walk_end walk_stack(struct walk *walk, id_vec *locations);
