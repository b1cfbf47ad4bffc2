/* The label lets a test find one instruction whose inlined frames are known from the source. */
#pragma once

#define INLINE static inline __attribute__((always_inline))

INLINE unsigned step(unsigned value)
{
	__asm__ volatile(".globl landmark\nlandmark: nop"); /* IN STEP */
	return value * 33 + (value >> 3);
}

unsigned walk(unsigned count);
