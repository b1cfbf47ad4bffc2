/* A call graph with two cycles, recursion, a static function and one that never runs. */
#define APART __attribute__((noinline))

static volatile int sink;

APART void leaf(void)
{
	sink++;
}

static APART void helper(void)
{
	leaf();
	sink++;
}

void pong(int turns);

APART void ping(int turns)
{
	if (turns)
		pong(turns - 1);
	if (turns == 3)
		ping(0);
	leaf();
	sink++;
}

APART void pong(int turns)
{
	if (turns)
		ping(turns - 1);
	helper();
	sink++;
}

APART void descend(int depth)
{
	if (depth)
		descend(depth - 1);
	leaf();
	sink++;
}

APART void never(void)
{
	leaf();
	sink--;
}

APART void guard(void)
{
	if (sink < 0)
		never();
	sink++;
}

void odd(int turns);

APART void even(int turns)
{
	if (turns)
		odd(turns - 1);
	sink++;
}

APART void odd(int turns)
{
	if (turns)
		even(turns - 1);
	sink++;
}

int main(int count, char **words)
{
	(void)words;
	ping(count + 4);
	pong(count + 1);
	descend(count + 3);
	helper(); /* FIRST */
	helper(); /* SECOND */
	guard();
	even(count + 3);
	return 0;
}
