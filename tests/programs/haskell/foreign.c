long spin(long seed)
{
	volatile long total = seed;
	for (int i = 0; i < 5000000; i++)
		total += i;
	return total;
}

long call_back(long (*function)(long), long argument)
{
	return function(argument) + 1;
}
