#include "capture/deep_stacks.h"

#include "base/clock.h"
#include "capture/wakeup.h"

/* A sample that has found no whole stack in this many periods and stops goes in as it is. */
enum { PATIENCE = 100 };
/* A thread that sleeps, or waits for a CPU, gets this much longer for its stops. */
#define GRACE_TIME (400 * NS_PER_MS)
/* A single cut stack is no reason to trace a program. */
enum { FIRST_TRIGGER = 2 };

struct held_sample {
	struct profile_sample row;
	id_vec locations;
};

struct deep_thread {
	struct thread_files files; /* open only while the thread is among those waiting */
	VEC(struct held_sample) held;
	struct reach near;            /* a stack within this would not have been cut */
	size_t triggers, stops;       /* since the first of the held samples */
	struct profile_sample caught; /* the latest whole stack, while it may gain weight */
	struct wakeup wakeup;
	uint64_t rest_until;
	uint64_t expires_at; /* 0 unless the thread is among those waiting */
	bool traced, refused;
};

struct deep_stacks {
	struct sampler sampler;
	struct stop_client client;
	struct session *session;
	struct map thread_ids;
	VEC(struct deep_thread) threads;
	id_vec waiting; /* threads with a recent cut: the sooner the next is seen, the better */
};

bool deep_stacks_offer(struct deep_stacks *deep, const struct raw_sample *sample, struct reach near)
{
	/* The kernel was just providing the stack's page: no other stack is like that. */
	if (!sample->memory->window.size)
		return false;
	uint32_t *id = map_slot(&deep->thread_ids, pair_key(sample->task.pid, sample->task.tid));
	if (*id == NO_ID) {
		*id = deep->threads.count;
		vec_push(&deep->threads, {thread_files_of(sample->task)});
	}
	struct deep_thread *thread = &deep->threads.at[*id];
	if (thread->refused)
		return false;
	/* While the thread is left alone, its latest stack stands for more. */
	if (thread->caught.weight && sample->time < thread->rest_until) {
		thread->caught.weight += sample->weight;
		return true;
	}
	if (!thread->expires_at)
		vec_push(&deep->waiting, *id);
	if (!thread->held.count) {
		thread->stops = 0;
		thread->expires_at = MAX(clock_now(), thread->rest_until) +
		                     PATIENCE * deep->session->settings->period_ns;
	}
	thread->near = near;
	thread->triggers += !near.hole || !sample->frame_count;

	struct converter *converter = deep->session->converter;
	struct held_sample held = {converter_row(converter, sample, NO_ID)};
	vec_grow(&held.locations, converter->locations.count, 0);
	memcpy(held.locations.at, converter->locations.at, held.locations.count * sizeof(uint32_t));
	vec_push(&thread->held, held);
	return true;
}

static void add_caught(struct deep_stacks *deep, struct deep_thread *thread)
{
	if (thread->caught.weight)
		converter_put(deep->session->converter, thread->caught);
	thread->caught.weight = 0;
}

static void add_all(struct deep_stacks *deep, struct deep_thread *thread)
{
	struct profile *profile = deep->session->profile;
	add_caught(deep, thread);
	vec_each (held, &thread->held) {
		held->row.stack = profile_cut_stack(profile);
		for (size_t i = held->locations.count; i-- > 0;)
			held->row.stack =
			        profile_stack(profile, held->row.stack, held->locations.at[i]);
		converter_put(deep->session->converter, held->row);
		profile->run.deep_stacks++;
		vec_deinit(&held->locations);
	}
	vec_deinit(&thread->held);
	thread->triggers = 0;
}

static void take_stop(struct stop_client *client, struct stop *stop)
{
	struct deep_stacks *deep = CONTAINER_OF(client, struct deep_stacks, client);
	struct converter *converter = deep->session->converter;
	struct raw_sample *sample = &stop->snapshot.sample;
	uint32_t id = map_get(&deep->thread_ids, pair_key(sample->task.pid, sample->task.tid));
	if (id == NO_ID || stop->asker != client)
		return;
	struct deep_thread *thread = &deep->threads.at[id];
	add_caught(deep, thread);
	thread->rest_until = stop->rest_until;
	thread->stops++;
	bool just_woken = wakeup_take_stop(&thread->wakeup, stop);
	if (!stop->snapshot.went_far || stop->stack == NO_ID || !thread->held.count || just_woken)
		return;
	struct profile_sample row = vec_last(&thread->held)->row;
	if (converter_row(converter, sample, NO_ID).thread != row.thread)
		return; /* it has become another program */
	row.stack = stop->stack;
	row.weight = 0;
	vec_each (held, &thread->held) {
		row.weight += held->row.weight;
		vec_deinit(&held->locations);
	}
	thread->held.count = 0;
	profile_note(converter->profile,
	             "some stacks were beyond perf_event's reach, so their time goes to whole "
	             "stacks that were read moments later");
	thread->caught = row;
	thread->expires_at = thread->rest_until + PATIENCE * deep->session->settings->period_ns;
}

static void try_stop(struct deep_stacks *deep, struct deep_thread *thread)
{
	struct task_status status;
	struct task_ids task = thread->files.task;
	struct progress progress = {0};
	thread_progress(&thread->files, &progress);
	if (wakeup_still_asleep(&thread->wakeup, progress) ||
	    !thread_status(&thread->files, &status) ||
	    !wakeup_look(&thread->wakeup, &status, progress))
		return;
	wakeup_before_stop(&thread->wakeup, &thread->files, &status);
	thread->traced = true;
	thread->refused = tracer_stop(deep->session->tracer, &deep->client, task, &status,
	                              thread->near) == STOP_REFUSED;
	if (thread->refused)
		profile_note(deep->session->profile,
		             "some stacks are cut: they are beyond perf_event's reach, and %s",
		             tracer_refusal(task.tid));
}

static uint64_t advance(struct sampler *sampler, uint64_t now)
{
	struct deep_stacks *deep = (struct deep_stacks *)sampler;
	uint64_t period = deep->session->settings->period_ns, next = NEVER;
	for (size_t i = deep->waiting.count; i-- > 0;) {
		struct deep_thread *thread = &deep->threads.at[deep->waiting.at[i]];
		bool wanted =
		        thread->held.count && (thread->traced || thread->triggers >= FIRST_TRIGGER);
		if (wanted && now >= thread->rest_until)
			try_stop(deep, thread);
		uint64_t grace = wanted && thread->stops < PATIENCE ? GRACE_TIME : 0;
		if (thread->refused || now >= thread->expires_at + grace) {
			add_all(deep, thread);
			thread_files_close(&thread->files);
			thread->expires_at = 0;
			deep->waiting.at[i] = deep->waiting.at[--deep->waiting.count];
		} else {
			next = MIN(next, MAX(now + period, thread->rest_until));
		}
	}
	return next;
}

static void finish(struct sampler *sampler)
{
	struct deep_stacks *deep = (struct deep_stacks *)sampler;
	vec_each (thread, &deep->threads)
		add_all(deep, thread);
}

static void destroy(struct sampler *sampler)
{
	struct deep_stacks *deep = (struct deep_stacks *)sampler;
	vec_each (thread, &deep->threads)
		thread_files_close(&thread->files);
	map_deinit(&deep->thread_ids);
	vec_deinit(&deep->threads);
	vec_deinit(&deep->waiting);
	free(deep);
}

struct deep_stacks *deep_stacks_start(struct session *session)
{
	struct deep_stacks *deep = NEW(struct deep_stacks);
	*deep = (struct deep_stacks){{advance, finish, destroy}, {take_stop}, session};
	tracer_add_client(session->tracer, &deep->client);
	vec_push(&session->samplers, &deep->sampler);
	return deep;
}
