/* How to get from the registers at one instruction to those of its caller. */
#pragma once

#include "arch/registers.h"

enum rule_kind {
	RULE_NONE,        /* a frame, but its caller cannot be found */
	RULE_NOT_A_FRAME, /* the supposed return address is none */
	RULE_ROOT,
	RULE_REGISTERS,
	RULE_GO_SWITCH, /* as RULE_REGISTERS, unless the caller is on a goroutine's stack */
	RULE_HASKELL,   /* the CFA is on the Haskell stack, at or just above the caller's frame */
	RULE_HASKELL_FRAME, /* `cfa_offset` is its size; 0 if the frame itself tells that */
};

/** The less certain a rule is, the more its result is checked. */
enum rule_source { SOURCE_TABLE, SOURCE_CODE, SOURCE_FRAME_POINTER };

/** The CFA, or canonical frame address, is the caller's stack pointer. */
enum recovery {
	RECOVER_SAME,
	RECOVER_UNDEFINED,
	RECOVER_AT_OFFSET,     /* in memory at CFA + operand */
	RECOVER_OFFSET,        /* CFA + operand itself */
	RECOVER_REGISTER,      /* in the register `operand` */
	RECOVER_AT_EXPRESSION, /* the operand is the expression's size */
	RECOVER_EXPRESSION,
};

struct saved_register {
	uint8_t number;
	uint8_t how; /* enum recovery */
	int64_t operand;
	const uint8_t *expression;
};

struct unwind_rule {
	uint8_t kind;      /* enum rule_kind */
	bool signal_frame; /* the "caller" was interrupted, so its address is not a return address
	                    */
	uint8_t source;    /* enum rule_source */
	/** Its callee is known: it made a direct call in compiled code, or no call at all. */
	bool fixed_callee;
	bool unlisted;         /* a runtime's bookkeeping, which is no caller to show */
	uint8_t frame_type;    /* of a RULE_HASKELL_FRAME: an enum ghc_type */
	int32_t native_pushed; /* of a RULE_HASKELL: the bytes it has pushed on the native stack */
	uint8_t return_register;
	uint8_t cfa_register; /* NO_REGISTER if there is an expression */
	uint32_t saved_count;
	int64_t cfa_offset;
	struct bytes cfa_expression;
	const struct saved_register *saved; /* registers that are not listed keep their values */
};

/** A rule while it is worked out, with a place for every register. */
struct rule_draft {
	struct unwind_rule rule;
	struct saved_register registers[REGISTER_LIMIT];
};

/** How an address was come by. */
enum pc_kind {
	PC_EXACT, /* the next instruction to run */
	PC_RETURN,
	PC_CONTINUATION, /* perhaps the first word of a Haskell frame */
};
