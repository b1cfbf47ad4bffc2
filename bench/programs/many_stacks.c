/* usage: many_stacks SECONDS
 * Spends that much CPU time evenly in 100,000 stacks: five levels of ten functions. */
#include <stdlib.h>
#include <time.h>

enum { LEVELS = 5, WAYS = 10, PATHS = 100000, STEPS = 3000 };

typedef void step_function(unsigned path, int levels);
static step_function *const ways[WAYS];
static volatile unsigned sink;

__attribute__((noinline)) static void spin(void)
{
	for (int i = 0; i < STEPS; i++)
		sink += i;
}

#define WAY(number)                                                 \
	static void way##number(unsigned path, int levels)          \
	{                                                           \
		if (levels > 1)                                     \
			ways[path % WAYS](path / WAYS, levels - 1); \
		else                                                \
			spin();                                     \
		sink += (number);                                   \
	}

/* clang-format off */
WAY(0) WAY(1) WAY(2) WAY(3) WAY(4) WAY(5) WAY(6) WAY(7) WAY(8) WAY(9)

static step_function *const ways[WAYS] = {
	way0, way1, way2, way3, way4, way5, way6, way7, way8, way9,
};
/* clang-format on */

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	while (clock() < strtod(argv[1], NULL) * CLOCKS_PER_SEC)
		for (unsigned path = 0; path < PATHS; path++)
			ways[path % WAYS](path / WAYS, LEVELS);
	return 0;
}
