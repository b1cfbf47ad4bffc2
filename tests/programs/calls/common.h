/* Each of these programs runs the case that its first argument names. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __clang__
#define KEPT __attribute__((noinline, weak))
#else
#define KEPT __attribute__((noipa))
#endif

#define CHECK(condition) \
	((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(99)))

#define CASE(name)                         \
	if (strcmp(argv[1], #name) == 0) { \
		case_##name(argv + 2);     \
		return 0;                  \
	}
