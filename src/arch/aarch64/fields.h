/* The fields of an aarch64 instruction. */
#pragma once

#include "base/base.h"

enum { SP = 31 };

static inline uint32_t field(uint32_t word, unsigned low, unsigned width)
{
	return word >> low & ((1U << width) - 1);
}

static inline int64_t signed_field(uint32_t word, unsigned low, unsigned width)
{
	int64_t sign = INT64_C(1) << (width - 1);
	return (field(word, low, width) ^ sign) - sign;
}

static inline bool matches(uint32_t word, uint32_t mask, uint32_t value)
{
	return (word & mask) == value;
}

/* Of add and sub. */
static inline uint32_t immediate(uint32_t word)
{
	return field(word, 10, 12) << 12 * field(word, 22, 1);
}
