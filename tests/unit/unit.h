/* cmocka with what it needs first, and what the unit tests share. Include it last. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>

#include "base/error.h"

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)

static inline void assert_no_error(struct error *error)
{
	assert_string_equal(error ? error->message : "", "");
}

static inline void assert_error_holds(struct error *error, const char *part)
{
	assert_string_equal(error && strstr(error->message, part) ? part
	                    : error                               ? error->message
	                                                          : "no error",
	                    part);
	error_destroy(error);
}

/** SplitMix64, so that a seed means the same everywhere. */
static inline uint64_t random_bits(uint64_t *seed)
{
	uint64_t bits = *seed += UINT64_C(0x9e3779b97f4a7c15);
	bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
	return bits ^ bits >> 31;
}

static inline uint32_t random_below(uint64_t *seed, size_t bound)
{
	return (unsigned __int128)random_bits(seed) * bound >> 64;
}
