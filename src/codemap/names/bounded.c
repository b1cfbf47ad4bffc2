#include <ctype.h>
#include <libiberty/demangle.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>

#include "codemap/names/demangler.h"
#include "codemap/names/watchdog.h"

/*
 * libiberty's own limit refuses C++ symbols of over 1,024 bytes, which templates often make.
 * Back-references let a short symbol stand for a name of any length, so that has a limit too.
 */
enum { MAX_SYMBOL = 1 << 20, MAX_NAME = 4 << 20, MAX_GROWTH = 4096 };
enum { STACK_AT_HAND = 1 << 20, MAX_STACK = 1 << 30, STACK_PER_BYTE = 512, STACK_PER_PAIR = 64 };
/* They can also make work that prints nothing. A symbol within these cannot make much. */
enum { HARMLESS_REFERENCES = 20, HARMLESS_LENGTH = 256 };
enum { PATIENT_TICKS = 10, MOST_TIMEOUTS = 20 };

static atomic_uint timeouts;

struct job {
	libiberty_demangler *demangler;
	char *symbol; /* a copy */
	size_t length;
	int options;
	struct buffer *name;
	bool is_watched, too_long, succeeded;
	volatile sig_atomic_t in_own_code;
	struct watchdog watchdog;
	jmp_buf give_up;
};

/* D's demangler keeps its work on the heap. */
static bool may_jump_out(const struct job *job)
{
	return !(job->options & DMGL_DLANG);
}

static void put(const char *text, size_t size, void *context)
{
	struct job *job = context;
	job->in_own_code = true;
	job->too_long |= job->name->count + size > MIN(MAX_NAME, MAX_GROWTH * job->length);
	if (!job->too_long)
		buffer_add(job->name, text, size);
	else if (may_jump_out(job))
		longjmp(job->give_up, 1);
	job->in_own_code = false;
}

/*
 * A parser whose input is wiped fails, and frees what it has. That leaves only loops that neither
 * read nor allocate, and D's demangler has none. A jump out of those is safe.
 */
static void interrupt(struct watchdog *watchdog, unsigned ticks)
{
	struct job *job = CONTAINER_OF(watchdog, struct job, watchdog);
	if (ticks == PATIENT_TICKS)
		memset(job->symbol, 0, job->length);
	if (ticks > PATIENT_TICKS && !job->in_own_code && may_jump_out(job))
		longjmp(job->give_up, 1);
}

static void run_demangler(struct job *job)
{
	if (setjmp(job->give_up))
		return;
	if (job->is_watched)
		job->is_watched = watchdog_start(&job->watchdog);
	job->succeeded = job->demangler(job->symbol, job->options, put, job) && !job->too_long;
	job->in_own_code = true;
}

static void *run(void *context)
{
	struct job *job = context;
	run_demangler(job);
	if (job->is_watched)
		watchdog_stop(&job->watchdog);
	if (job->watchdog.ticks >= PATIENT_TICKS) {
		job->succeeded = false;
		timeouts++;
	}
	return NULL;
}

/* Watching costs more than most symbols do. This errs on the safe side: it takes names for codes.
 */
static bool may_take_long(const char *symbol, size_t length)
{
	bool is_rust = symbol[1] == 'R';
	/* D's types and C++'s casts are parsed by trial, and Rust counts lifetimes up to any
	 * number. */
	if (length > HARMLESS_LENGTH || symbol[1] == 'D' || strstr(symbol, is_rust ? "G" : "cv"))
		return true;
	size_t references = 0;
	for (const char *at = symbol + 2; *at; at++)
		references +=
		        is_rust ? *at == 'B' : *at == '_' && (isdigit(at[-1]) || isupper(at[-1]));
	return references > HARMLESS_REFERENCES;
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
	size_t length = strlen(symbol);
	AUTO(free) char *copy = mem_string(symbol);
	struct job job = {demangler,
	                  copy,
	                  length,
	                  options,
	                  name,
	                  may_take_long(symbol, length),
	                  .watchdog = {interrupt}};
	if (length > MAX_SYMBOL || (job.is_watched && timeouts >= MOST_TIMEOUTS))
		return false;
	uint64_t stack = stack_needed(symbol, length);
	if (stack <= STACK_AT_HAND)
		run(&job);
	else if (stack <= MAX_STACK)
		run_on_own_stack(&job, stack + STACK_AT_HAND);
	return job.succeeded;
}
