/* usage: host (LIBRARY MILLISECONDS)... Runs each in turn, and prints where it was loaded. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	for (int i = 1; i + 1 < argc; i += 2) {
		void *library = dlopen(argv[i], RTLD_NOW);
		void (*run)(double) =
		        library ? (void (*)(double))dlsym(library, "plugin_run") : NULL;
		if (!run)
			return 1;
		printf("%p\n", (void *)run);
		run(strtod(argv[i + 1], NULL));
		dlclose(library);
	}
	return 0;
}
