/* What an instruction does to registers and the stack, as far as finding a caller needs it. */
#pragma once

#include "base/base.h"

enum move_kind {
	MOVE_COPY,     /* `value` = `base` + `offset` */
	MOVE_LOAD,     /* `value` = the word at `base` + `offset` */
	MOVE_STORE,    /* the word at `base` + `offset` = `value`, which may be NO_REGISTER */
	MOVE_CONSTANT, /* `value` = `offset` */
	MOVE_ADD,      /* `value` += `base` * `offset` */
};

/** Registers go by their DWARF numbers. */
struct move {
	uint8_t kind; /* enum move_kind */
	uint8_t value, base;
	int32_t offset;
};

/** The moves happen in order. A call or a return has no effect of its own. */
struct effect {
	struct move moves[3];
	uint32_t move_count;
	uint32_t clobbered; /* a bit for each register that it then sets in some other way */
};

static inline void effect_add(struct effect *effect, enum move_kind kind, unsigned value,
                              unsigned base, int64_t offset)
{
	effect->moves[effect->move_count++] = (struct move){kind, value, base, (int32_t)offset};
}

/** Each reads the first instruction of `code`, which must be a valid one. */
struct effect x86_64_effect(struct bytes code);
struct effect i386_effect(struct bytes code);
struct effect aarch64_effect(struct bytes code);
