/* A library whose one function is called NAME. */
#include "burn.h"

#ifndef NAME
#define NAME plugin_work
#endif

static APART void NAME(double milliseconds)
{
	BURN(milliseconds);
}

void plugin_run(double milliseconds)
{
	NAME(milliseconds);
	NO_TAIL_CALL();
}
