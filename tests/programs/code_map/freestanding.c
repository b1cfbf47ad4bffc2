/* Needs no C library, so that it links for any machine. */
volatile int sink;

static __attribute__((noinline)) int step(int value)
{
	return value * sink + 1;
}

int entry(int rounds);

int entry(int rounds)
{
	int value = 0;
	while (rounds--)
		value = step(value);
	return value;
}
