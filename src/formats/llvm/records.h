/* What LLVM's raw and indexed instrumentation profiles have in common. */
#pragma once

#include "base/cursor.h"
#include "formats/format.h"

/* The upper half of a profile's version word says how the program was instrumented. */
#define LLVM_IR_LEVEL (UINT64_C(1) << 56)
#define LLVM_CONTEXT_SENSITIVE (UINT64_C(1) << 57)
#define LLVM_ENTRY_FIRST (UINT64_C(1) << 58)
#define LLVM_NAMES_IN_DEBUG_INFO (UINT64_C(1) << 59)
#define LLVM_COVERAGE_BYTES (UINT64_C(1) << 60)
#define LLVM_TIMESTAMPS (UINT64_C(1) << 63)

/** Adds a function under its name in the profile, with the value of its first counter. */
void llvm_add_function(struct profile *profile, uint32_t binary, uint64_t version_word,
                       const char *name, uint64_t first_counter);
/** Says what such a profile cannot tell. */
void llvm_add_notes(struct profile *profile, uint64_t version_word);

/** A cursor over the next `count` items, which `in` steps over. */
static inline struct cursor llvm_array(struct cursor *in, uint64_t count, size_t size)
{
	return cursor_part(in, count > cursor_left(in) / size ? UINT64_MAX : count * size);
}

/** Steps over one function's profile of values, such as the targets of indirect calls. */
static inline void llvm_skip_values(struct cursor *in)
{
	uint32_t size = cursor_u32(in);
	cursor_skip(in, size >= 8 ? size - 4 : UINT64_MAX);
}
