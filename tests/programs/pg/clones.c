/* gcc makes a local copy of each hot function, and gprof blames the function before it. */
#define APART __attribute__((noinline))
#define OPAQUE __attribute__((noipa))

struct pair {
	long first, second, unused[6];
};

static volatile long sink;

OPAQUE void bystander(void)
{
	sink++;
}

static APART long by_value(const struct pair *pair)
{
	return sink * pair->first;
}

static APART long by_constant(long value, int factor)
{
	return sink * factor + value;
}

OPAQUE void target(void)
{
	sink++;
}

OPAQUE void jumper(void)
{
	target();
}

int main(int count, char **words)
{
	(void)words;
	bystander();
	for (long i = 0; i < 1000; i++) {
		struct pair pair = {i * count};
		sink = by_value(&pair) + by_constant(i, 7);
		jumper();
	}
	return 0;
}
