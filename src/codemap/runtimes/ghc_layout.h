/*
 * How GHC lays out code: an info table lies just before each entry point and each return point.
 * These functions need only the binary, and are safe from any thread.
 */
#pragma once

#include "binary/binary.h"

enum ghc_layout {
	GHC_ABSENT,       /* the binary holds no code from GHC */
	GHC_RECOGNISED,   /* ghc_table_before may be used */
	GHC_UNRECOGNISED, /* a profiling build, an old GHC, or not x86-64 */
};

/** Needs no symbols, and reads a few hundred pages at most of a binary in another language. */
enum ghc_layout ghc_layout_of(const struct binary *binary);

/** The closure types that matter here, as numbered in GHC's ClosureTypes.h. */
enum ghc_type {
	GHC_CONSTR = 1,
	GHC_FUN = 8,
	GHC_FUN_STATIC = 14,
	GHC_THUNK = 15,
	GHC_THUNK_STATIC = 21,
	GHC_RET_BCO = 29,
	GHC_RET_SMALL = 30,
	GHC_RET_BIG = 31,
	GHC_RET_FUN = 32,
	GHC_UPDATE_FRAME = 33,
	GHC_CATCH_FRAME = 34,
	GHC_UNDERFLOW_FRAME = 35,
	GHC_STOP_FRAME = 36,
	GHC_ATOMICALLY_FRAME = 55,
	GHC_CATCH_STM_FRAME = 57,
	GHC_LAST_TYPE = 65,
};

enum {
	GHC_ALIGNMENT = 8,
	GHC_SPILL_AREA =
	        16384, /* what the scheduler reserves on the native stack for Haskell code */
};

static inline bool ghc_is_frame(uint32_t type)
{
	return (type >= GHC_RET_BCO && type <= GHC_STOP_FRAME) ||
	       (type >= GHC_ATOMICALLY_FRAME && type <= GHC_CATCH_STM_FRAME);
}

struct ghc_table {
	uint64_t start; /* of the table, which ends at the entry */
	uint32_t type;  /* enum ghc_type */
	/** Of a stack frame, with its return address. 0 for a closure, and where the frame itself
	 * holds its size (RET_FUN, RET_BCO). */
	uint64_t frame_words;
	uint64_t slow_entry; /* of a function that has one, or 0 */
	uint64_t references; /* the static closure through which its code reaches others, or 0 */
};

/** False if the bytes before `entry` are not a well-formed table. */
bool ghc_table_before(const struct binary *binary, struct elf_addr entry, struct ghc_table *ret);
/** The lowest entry from `from` up to `end` that has a table, or `end`. */
uint64_t ghc_next_table(const struct binary *binary, uint64_t from, uint64_t end,
                        struct ghc_table *ret);

/** Whether the table is that of a place where a procedure goes on after a call. */
static inline bool ghc_is_return_point(const struct ghc_table *table)
{
	return table->type == GHC_RET_SMALL || table->type == GHC_RET_BIG;
}
