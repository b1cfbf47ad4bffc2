#include "process/namer.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "process/describe.h"
#include "process/kallsyms.h"

/* An object stays with one worker, as its resolver is not thread-safe. */
enum { WORKER_COUNT = 3, KERNEL_WORKER = 0 };
enum { RELEASE_INTERVAL = 64 }; /* questions */

struct question {
	struct object *object;
	uint64_t address;
	uint32_t location;
	uint32_t frame_count; /* of its answer, which follows that of the question before */
};

struct batch {
	VEC(struct question) questions;
	described_vec frames;
	struct interner notes;
	struct worker *worker;
	bool answered;      /* guarded by the lock */
	struct batch *next; /* likewise */
};

struct worker {
	struct namer *namer;
	pthread_t thread;
	bool started;
	struct batch *filling; /* not yet submitted */
	pthread_cond_t has_work;

	/* The rest is the worker's own. */
	struct map resolver_ids;
	VEC(struct resolver *) resolvers;
	struct kallsyms *kallsyms;
	bool tried_kallsyms;
};

struct namer {
	const char *kernel_symbols;
	struct worker workers[WORKER_COUNT];
	struct map worker_of_object;

	pthread_mutex_t lock; /* guards what follows */
	pthread_cond_t has_answers;
	/* Answers are entered in the order of asking, so that the same input gives the same ids. */
	struct batch *oldest, *newest;
	bool stopping;
};

static void batch_destroy(struct batch *batch)
{
	vec_deinit(&batch->questions);
	vec_deinit(&batch->frames);
	interner_deinit(&batch->notes);
	free(batch);
}

static void answer_in_kernel(struct worker *worker, struct batch *batch, struct question *question)
{
	const char *path = worker->namer->kernel_symbols;
	if (path && !worker->tried_kallsyms) {
		AUTO(error_destroy) struct error *error = kallsyms_load(path, &worker->kallsyms);
		if (error)
			intern_printf(&batch->notes, "no names for the kernel: %s", error->message);
	}
	worker->tried_kallsyms = true;
	uint64_t address = question->address;
	question->address = UNKNOWN;
	const struct function *function =
	        worker->kallsyms ? kallsyms_find(worker->kallsyms, address, &question->address)
	                         : NULL;
	if (function)
		vec_push(&batch->frames,
		         {.function = function, .names = {function->symbol, function->module}});
}

static struct resolver *resolver_for(struct worker *worker, struct object *object)
{
	uint32_t *id = map_slot(&worker->resolver_ids, (uintptr_t)object);
	if (*id == NO_ID) {
		*id = worker->resolvers.count;
		struct resolver *ready = atomic_exchange(&object->ready_resolver, NULL);
		vec_push(&worker->resolvers,
		         ready ? ready : resolver_create(object->binary, &object->search));
	}
	return worker->resolvers.at[*id];
}

/* Answers the questions from `first` on that are about the same binary, and gives their end. */
static struct question *answer_in_binary(struct worker *worker, struct batch *batch,
                                         struct question *first)
{
	struct object *object = first->object;
	struct resolver *resolver = resolver_for(worker, object);
	size_t frames_before = batch->frames.count;
	struct question *end = first;
	for (; end <= vec_last(&batch->questions) && end->object == object; end++) {
		size_t before = batch->frames.count;
		describe_address(resolver, (struct elf_addr){end->address}, &batch->frames);
		end->frame_count = batch->frames.count - before;
		/* The questions are in order, so the debug information behind them is done with. */
		if ((end - first) % RELEASE_INTERVAL == 0)
			file_contents_release(
			        &(resolver->debug_file ? resolver->debug_file : object->binary)
			                 ->contents);
	}
	if (binary_changed(object->binary)) {
		intern_printf(
		        &batch->notes,
		        "%s was overwritten while it was read, so some of its code has no names",
		        object->path);
		batch->frames.count = frames_before;
		for (struct question *question = first; question < end; question++)
			question->frame_count = 0;
		return end;
	}
	vec_each (note, &resolver->notes.strings)
		intern(&batch->notes, *note);
	return end;
}

static int by_place(const void *left, const void *right)
{
	const struct question *a = left, *b = right;
	int order = COMPARE(a->object->profile_binary, b->object->profile_binary);
	return order ? order : COMPARE(a->address, b->address);
}

static void answer(struct worker *worker, struct batch *batch)
{
	for (struct question *question = batch->questions.at;
	     question <= vec_last(&batch->questions);) {
		if (question->object->kind == OBJECT_KERNEL) {
			size_t before = batch->frames.count;
			answer_in_kernel(worker, batch, question);
			question++->frame_count = batch->frames.count - before;
		} else {
			question = answer_in_binary(worker, batch, question);
		}
	}
}

static void *work(void *argument)
{
	struct worker *worker = argument;
	struct namer *namer = worker->namer;
	/* A batch thread gets its share of the CPU, but never preempts the program on waking. */
	pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
	pthread_mutex_lock(&namer->lock);
	while (!namer->stopping) {
		struct batch *batch = namer->oldest;
		while (batch && (batch->worker != worker || batch->answered))
			batch = batch->next;
		if (!batch) {
			pthread_cond_wait(&worker->has_work, &namer->lock);
			continue;
		}
		pthread_mutex_unlock(&namer->lock);
		answer(worker, batch);
		pthread_mutex_lock(&namer->lock);
		batch->answered = true;
		pthread_cond_signal(&namer->has_answers);
	}
	pthread_mutex_unlock(&namer->lock);
	return NULL;
}

struct namer *namer_create(const char *kernel_symbols)
{
	struct namer *namer = NEW(struct namer);
	namer->kernel_symbols = kernel_symbols;
	pthread_mutex_init(&namer->lock, NULL);
	pthread_cond_init(&namer->has_answers, NULL);
	for (size_t i = 0; i < WORKER_COUNT; i++) {
		namer->workers[i].namer = namer;
		pthread_cond_init(&namer->workers[i].has_work, NULL);
	}
	return namer;
}

static void worker_deinit(struct worker *worker)
{
	pthread_cond_signal(&worker->has_work);
	if (worker->started)
		pthread_join(worker->thread, NULL);
	pthread_cond_destroy(&worker->has_work);
	if (worker->filling)
		batch_destroy(worker->filling);
	vec_each (resolver, &worker->resolvers)
		resolver_destroy(*resolver);
	vec_deinit(&worker->resolvers);
	map_deinit(&worker->resolver_ids);
	if (worker->kallsyms)
		kallsyms_destroy(worker->kallsyms);
}

void namer_destroy(struct namer *namer)
{
	pthread_mutex_lock(&namer->lock);
	namer->stopping = true;
	pthread_mutex_unlock(&namer->lock);
	for (size_t i = 0; i < WORKER_COUNT; i++)
		worker_deinit(&namer->workers[i]);
	while (namer->oldest) {
		struct batch *batch = namer->oldest;
		namer->oldest = batch->next;
		batch_destroy(batch);
	}
	map_deinit(&namer->worker_of_object);
	pthread_cond_destroy(&namer->has_answers);
	pthread_mutex_destroy(&namer->lock);
	free(namer);
}

void namer_ask(struct namer *namer, struct object *object, uint64_t address, uint32_t location)
{
	uint32_t *id = map_slot(&namer->worker_of_object, (uintptr_t)object);
	if (*id == NO_ID)
		*id = object->kind == OBJECT_KERNEL
		              ? KERNEL_WORKER
		              : 1 + namer->worker_of_object.entries.count % (WORKER_COUNT - 1);
	struct worker *worker = &namer->workers[*id];
	if (!worker->filling)
		worker->filling = NEW(struct batch);
	vec_push(&worker->filling->questions, {object, address, location});
}

static void submit(struct namer *namer)
{
	for (size_t i = 0; i < WORKER_COUNT; i++) {
		struct worker *worker = &namer->workers[i];
		struct batch *batch = TAKE(worker->filling);
		if (!batch)
			continue;
		/* Neighbours share their debug information. */
		vec_sort(&batch->questions, by_place);
		if (!worker->started)
			worker->started = pthread_create(&worker->thread, NULL, work, worker) == 0;
		/* The program may have used up the threads that this user is allowed. */
		if (!worker->started)
			answer(worker, batch);
		batch->worker = worker;
		batch->answered = !worker->started;
		pthread_mutex_lock(&namer->lock);
		*(namer->oldest ? &namer->newest->next : &namer->oldest) = batch;
		namer->newest = batch;
		pthread_mutex_unlock(&namer->lock);
		pthread_cond_signal(&worker->has_work);
	}
}

static void enter_answers(const struct batch *batch, struct profile *profile, id_vec *named)
{
	size_t next_frame = 0;
	vec_each (question, &batch->questions) {
		const struct described_frame *frames =
		        question->frame_count ? &batch->frames.at[next_frame] : NULL;
		next_frame += question->frame_count;
		if (question->location == NO_ID || !frames)
			continue;
		uint32_t binary = question->object->profile_binary;
		if (question->object->kind == OBJECT_KERNEL && frames->names.module) {
			AUTO(free) char *module = mem_printf("[%s]", frames->names.module);
			binary = profile_binary_named(profile, module, NULL);
		}
		uint32_t frame =
		        describe_add_frames(profile, binary, frames, question->frame_count);
		profile->locations.at[question->location] =
		        (struct profile_location){binary, frame, question->address};
		vec_push(named, question->location);
	}
	vec_each (note, &batch->notes.strings)
		profile_note(profile, "%s", *note);
}

static struct batch *take_oldest(struct namer *namer, bool wait)
{
	pthread_mutex_lock(&namer->lock);
	struct batch *batch = namer->oldest;
	while (wait && batch && !batch->answered)
		pthread_cond_wait(&namer->has_answers, &namer->lock);
	if (batch && batch->answered)
		namer->oldest = batch->next;
	else
		batch = NULL;
	pthread_mutex_unlock(&namer->lock);
	return batch;
}

void namer_collect(struct namer *namer, bool wait, struct profile *profile, id_vec *named)
{
	submit(namer);
	for (struct batch *batch; (batch = take_oldest(namer, wait));) {
		enter_answers(batch, profile, named);
		batch_destroy(batch);
	}
}
