/* One caller makes a few dear calls and the other many cheap ones: 90% and 10% of the time. */
#include "burn.h"

static APART void work(double milliseconds)
{
	BURN(milliseconds); /* HOT */
}

APART void dear(void)
{
	work(540);
	NO_TAIL_CALL();
}

APART void cheap(void)
{
	for (int i = 0; i < 6; i++)
		work(10);
	NO_TAIL_CALL();
}

int main(void)
{
	dear();
	cheap();
	return 0;
}
