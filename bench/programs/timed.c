/* usage: timed FILE COMMAND... Writes the command's own elapsed and CPU seconds to FILE. */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void)
{
	struct timespec time;
	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
	double start = now();
	if (argc > 2 && fork() == 0) {
		execvp(argv[2], argv + 2);
		_exit(127);
	}
	int status;
	struct rusage usage;
	FILE *out = wait3(&status, 0, &usage) > 0 ? fopen(argv[1], "w") : NULL;
	if (!out)
		return 1;
	fprintf(out, "%f %f\n", now() - start,
	        (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
	                (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6);
	return fclose(out) != 0 || status != 0;
}
