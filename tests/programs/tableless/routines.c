/* Spends its time in main > run > the routine of routines.s that it is asked for. */
#include <string.h>
#include <time.h>

void pushes(void), aligns(void), endless(void), hides(void), in_red_zone(void), trusts(void);

__attribute__((noinline)) void run(const char *name)
{
	while (clock() < CLOCKS_PER_SEC / 5) {
		if (strcmp(name, "pushes") == 0)
			pushes();
		else if (strcmp(name, "aligns") == 0)
			aligns();
		else if (strcmp(name, "hides") == 0)
			hides();
		else if (strcmp(name, "in_red_zone") == 0)
			in_red_zone();
		else if (strcmp(name, "trusts") == 0)
			trusts();
		else
			endless();
	}
}

int main(int count, char **arguments)
{
	run(arguments[count - 1]);
	return 0;
}
