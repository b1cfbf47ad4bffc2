/* usage: privileged [COPY COUNT]. Ends with 0 if it runs as root, or if COPY does every time. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { FILLERS = 10, FILLER_SIZE = 100000 };

int main(int argc, char **argv)
{
	if (argc != 3)
		return geteuid() == 0 && getenv("FILLER") ? 0 : 1;
	/* A large environment keeps each exec at its start for long enough to be stopped there. */
	static char filler[FILLER_SIZE] = "FILLER=";
	char *environment[FILLERS + 1] = {0};
	memset(filler + strlen(filler), 'x', FILLER_SIZE - 1 - strlen(filler));
	for (int i = 0; i < FILLERS; i++)
		environment[i] = filler;
	int status = 0;
	for (long left = strtol(argv[2], NULL, 10); left > 0 && status == 0; left--) {
		if (fork() == 0) {
			BURN(0.5);
			execle(argv[1], argv[1], NULL, environment);
			_exit(2);
		}
		wait(&status);
	}
	return status != 0;
}
