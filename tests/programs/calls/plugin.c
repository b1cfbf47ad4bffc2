/* A library, built with several values of NAME. */
#include "common.h"

static volatile long sink;

KEPT void NAME(void)
{
	sink++;
}

__attribute__((constructor)) void on_load(void)
{
	NAME();
}

static void chosen(void)
{
	sink++;
}

KEPT void (*resolver(void))(void)
{
	return chosen;
}

static void indirect(void) __attribute__((ifunc("resolver")));

void plugin_run(long count, void (*back)(void))
{
	for (long i = 0; i < count; i++) {
		NAME();
		back();
	}
	indirect();
}
