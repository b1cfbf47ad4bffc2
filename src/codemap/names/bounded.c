#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>

#include "codemap/names/demangler.h"

/*
 * libiberty's own limit refuses C++ symbols of over 1,024 bytes, which templates often make.
 * Back-references let a short symbol stand for a name of any length, so that has a limit too.
 */
enum { MAX_SYMBOL = 1 << 20, MAX_NAME = 4 << 20 };
enum { STACK_AT_HAND = 1 << 20, MAX_STACK = 1 << 30, STACK_PER_BYTE = 512, STACK_PER_PAIR = 64 };

struct job {
	libiberty_demangler *demangler;
	const char *symbol;
	int options;
	struct buffer *name;
	bool succeeded;
	jmp_buf too_long;
};

static void put(const char *text, size_t size, void *context)
{
	struct job *job = context;
	if (job->name->count + size > MAX_NAME)
		longjmp(job->too_long, 1);
	buffer_add(job->name, text, size);
}

static void *run(void *context)
{
	struct job *job = context;
	if (!setjmp(job->too_long))
		job->succeeded = job->demangler(job->symbol, job->options, put, job);
	return NULL;
}

/* libiberty keeps all on the stack, with room for each template in the scope of each reference. */
static uint64_t stack_needed(const char *symbol, uint64_t length)
{
	uint64_t templates = 0, references = 0;
	for (const char *at = symbol; *at; at++) {
		templates += *at == 'I';
		references += (*at == 'R' || *at == 'O') && (at[1] == 'T' || at[1] == 'S');
	}
	return STACK_PER_BYTE * length + STACK_PER_PAIR * templates * references;
}

static void run_on_own_stack(struct job *job, size_t size)
{
	pthread_attr_t attributes;
	pthread_t thread;
	pthread_attr_init(&attributes);
	if (pthread_attr_setstacksize(&attributes, size) == 0 &&
	    pthread_create(&thread, &attributes, run, job) == 0)
		pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}

bool demangle_bounded(libiberty_demangler *demangler, const char *symbol, int options,
                      struct buffer *name)
{
	struct job job = {demangler, symbol, options, name};
	size_t length = strlen(symbol);
	uint64_t stack = length <= MAX_SYMBOL ? stack_needed(symbol, length) : UINT64_MAX;
	if (stack <= STACK_AT_HAND)
		run(&job);
	else if (stack <= MAX_STACK)
		run_on_own_stack(&job, stack + STACK_AT_HAND);
	return job.succeeded;
}
