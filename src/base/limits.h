/* The sizes past which input is refused. docs/limits.md lists them for users. */
#pragma once

#include "base/base.h"

enum {
	STACK_DEPTH_LIMIT = 16 << 20, /* addresses in a stack */
	INLINE_DEPTH_LIMIT = 10000,   /* frames at an address */
	EVENT_LIMIT = 4096,
	NAME_LENGTH_LIMIT = 16 << 20,
	LINE_LENGTH_LIMIT = 512 << 20,
};

/** The most that `packed` bytes may unpack to, so that memory follows the size of the file. */
static inline uint64_t unpacked_limit(uint64_t packed)
{
	return (UINT64_C(256) << 20) + 200 * packed;
}

/** What follows "it" or a name in an error. Its argument is the limit in MiB, as a uintmax_t. */
#define UNPACKS_TOO_FAR "unpacks to more than %ju MiB, the limit for its size"
