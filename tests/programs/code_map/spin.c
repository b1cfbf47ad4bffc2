/* Gives five routines equal work, in turns short enough that a change of speed hits all alike. */
#include <stdlib.h>

void spin_untyped(long rounds), spin_unsized(long rounds), spin_in_helper(long rounds);
void spin_in_loops(long rounds), spin_far_away(long rounds);

int main(int argc, char **argv)
{
	for (long turns = argc > 1 ? atol(argv[1]) : 1; turns > 0; turns--) {
		long rounds = 20000 + turns * 7919 % 20000 * 2;
		spin_untyped(rounds);
		spin_unsized(rounds);
		spin_in_helper(rounds);
		spin_in_loops(rounds);
		spin_far_away(rounds);
	}
	return 0;
}
