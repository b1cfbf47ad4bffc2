#include "step.h"

static volatile unsigned sink;

#define FILLER __asm__ volatile(".skip 4096")

/* Once the linker discards it, its DWARF starts at 0 and reaches over the live code. */
void unused(void)
{
	FILLER;
	sink++;
	FILLER;
	sink++;
	FILLER;
}

INLINE unsigned stride(unsigned value)
{
	sink = value;
	return step(value) + 1; /* IN STRIDE */
}

__attribute__((noinline)) unsigned walk(unsigned count)
{
	unsigned value = sink;
	do
		value = stride(value); /* IN WALK */
	while (value < count);
	return value;
}
