#include "step.h"

static volatile unsigned limit = 100;

INLINE unsigned twice(unsigned value)
{
	return value + limit;
}

int main(void)
{
	return walk(twice(limit)) == 0;
}
