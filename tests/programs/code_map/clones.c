/* Compiled twice, as two units whose local functions have one name. */
static volatile long sink;

__attribute__((noinline)) static void local(void)
{
	sink++;
}

#ifdef OTHER
void other(void)
{
	local();
}
#else
void other(void);

int main(void)
{
#pragma omp parallel
	local();
	other();
	return 0;
}
#endif
