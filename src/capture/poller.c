#include "capture/poller.h"

#include <math.h>

#include "base/clock.h"
#include "capture/running.h"
#include "capture/sleeping.h"

/* A thread that has long been idle gets fewer looks. The weights make up for that. */
enum { IDLE_PER_SKIP = 32, MOST_SKIPPED = 16, LOOKING_SHARE = 3 };
#define LONGEST_TICK (10 * NS_PER_MS)

struct poller {
	struct sampler sampler;
	struct stop_client client;
	struct session *session;
	bool running, sleeping;
	bool met_waking;      /* in this round */
	struct map watch_ids; /* by thread id; NO_ID for one that has ended */
	VEC(struct watch *) watches;
	uint64_t next_round;
	uint64_t queued_ns; /* of all threads */
	uint32_t rounds;
};

static void take_thread(struct sampler *sampler, struct task_ids task)
{
	struct poller *poller = (struct poller *)sampler;
	uint32_t *id = map_slot(&poller->watch_ids, task.tid);
	if (*id != NO_ID)
		return;
	*id = poller->watches.count;
	struct watch *watch = NEW(struct watch);
	vec_push(&poller->watches, watch);
	watch->task = task;
	watch->files = thread_files_of(task);
	watch->sleeping.row.stack = NO_ID;
	watch->looked_at = clock_now();
	/* What a thread did before the recording began is not ours to charge. */
	if (!poller->rounds && thread_progress(&watch->files, &watch->progress))
		watch->running.charged_ns = watch->progress.cpu_ns;
	watch->active_at =
	        poller->rounds || poller->session->settings->command ? watch->looked_at : 0;
}

static void drop_watch(struct poller *poller, size_t index)
{
	AUTO(free) struct watch *watch = poller->watches.at[index];
	poller->watches.at[index] = *vec_last(&poller->watches);
	*map_slot(&poller->watch_ids, poller->watches.at[index]->task.tid) = index;
	*map_slot(&poller->watch_ids, watch->task.tid) = NO_ID;
	poller->watches.count--;
	thread_files_close(&watch->files);
	vec_deinit(&watch->sleeping.known);
}

/* False if the thread has ended. */
static bool look(struct poller *poller, struct watch *watch)
{
	struct session *session = poller->session;
	struct progress before = watch->progress;
	uint64_t image = watch->status.image, now = clock_now();
	if (!thread_status(&watch->files, &watch->status))
		return false;
	/* A thread that runs exec takes the place of the first, so that one's watch stays. */
	if (thread_has_ended(&watch->status)) {
		sleeping_end(session, watch, now);
		watch->next_look = now + MIN(now - watch->active_at,
		                             MOST_SKIPPED * session->settings->period_ns);
		return watch->task.tid == watch->task.pid && !process_has_ended(&watch->status);
	}
	if (!thread_progress(&watch->files, &watch->progress))
		return false;
	if (poller->running) {
		bool new_program = image && image != watch->status.image;
		(new_program ? tasks_exec : tasks_rename)(&session->converter->tasks, watch->task,
		                                          watch->status.name);
	}
	/* After an exec from another thread the id stands for that one, whose time is charged. */
	uint64_t most_ns = before.cpu_ns + (clock_now() - watch->looked_at) + LONGEST_TICK;
	if (before.cpu_ns && watch->progress.cpu_ns > most_ns)
		watch->running.charged_ns = watch->progress.cpu_ns;
	poller->queued_ns +=
	        watch->progress.queued_ns - MIN(before.queued_ns, watch->progress.queued_ns);
	bool is_running = watch->status.state == 'R';
	if (is_running || !progress_equal(before, watch->progress))
		watch->active_at = is_running ? now : watch->looked_at;
	if (poller->sleeping)
		sleeping_look(session, &poller->client, watch, now);
	if (poller->running && wakeup_look(&watch->running.wakeup, &watch->status, watch->progress))
		running_look(session, &poller->client, watch, now);
	poller->met_waking |= poller->running && is_running &&
	                      (watch->running.wakeup.asleep || watch->running.wakeup.slept);
	watch->looked_at = now;
	watch->next_look = now + MIN((now - watch->active_at) / IDLE_PER_SKIP,
	                             MOST_SKIPPED * session->settings->period_ns);
	return true;
}

/*
 * Uneven steps, so that the looks cannot keep time with the program. A thread that waits for a CPU
 * tends to get one just as we sleep, so then any moment from now on must be as likely as another.
 */
static uint64_t next_step(const struct poller *poller)
{
	double chance = ((uint32_t)hash_pair(poller->rounds, 0) + 0.5) / 0x1p32;
	double periods = poller->met_waking ? -log(chance) : 0.875 + chance / 4;
	return (uint64_t)(periods * (double)poller->session->settings->period_ns);
}

static uint64_t advance(struct sampler *sampler, uint64_t now)
{
	struct poller *poller = (struct poller *)sampler;
	struct session *session = poller->session;
	if (now < poller->next_round)
		return poller->next_round;
	poller->rounds++;
	poller->met_waking = false;
	uint64_t cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
	for (size_t i = poller->watches.count; i-- > 0;) {
		struct watch *watch = poller->watches.at[i];
		if (now < watch->next_look || look(poller, watch))
			continue;
		sleeping_end(session, watch, now);
		if (poller->running)
			tasks_exit(&session->converter->tasks, watch->task);
		drop_watch(poller, i);
	}
	uint64_t period = session->settings->period_ns;
	uint64_t step = next_step(poller);
	uint64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
	uint64_t due = now - poller->next_round < period / 2 ? poller->next_round : now;
	poller->next_round = due + MAX(step, MIN(cost * LOOKING_SHARE, MOST_SKIPPED * period));
	return poller->next_round;
}

static void take_stop(struct stop_client *client, struct stop *stop)
{
	struct poller *poller = CONTAINER_OF(client, struct poller, client);
	uint32_t id = map_get(&poller->watch_ids, stop->snapshot.sample.task.tid);
	if (id == NO_ID || stop->asker != client)
		return;
	struct watch *watch = poller->watches.at[id];
	if (watch->sleeping.wanted_place)
		sleeping_take_stop(poller->session, watch, stop);
	else if (poller->running)
		running_take_stop(poller->session, watch, stop);
}

static void finish(struct sampler *sampler)
{
	struct poller *poller = (struct poller *)sampler;
	vec_each (watch, &poller->watches)
		sleeping_end(poller->session, *watch, clock_now());
	struct profile *profile = poller->session->profile;
	if (poller->sleeping && poller->queued_ns > profile->events.at[0].total / 20)
		profile_note(profile,
		             "threads also waited %.3g s for a CPU on this busy machine; that is "
		             "in no event",
		             (double)poller->queued_ns / NS_PER_SECOND);
}

static void destroy(struct sampler *sampler)
{
	struct poller *poller = (struct poller *)sampler;
	while (poller->watches.count)
		drop_watch(poller, 0);
	vec_deinit(&poller->watches);
	map_deinit(&poller->watch_ids);
	free(poller);
}

struct error *poller_start(struct session *session, bool running)
{
	TRY(proc_check());
	if (access("/proc/self/schedstat", R_OK) < 0)
		return error_new(
		        "this kernel does not show threads' CPU time in /proc/PID/schedstat");
	struct poller *poller = NEW(struct poller);
	*poller = (struct poller){
	        .sampler = {advance, finish, destroy, take_thread},
	        .client = {take_stop},
	        .session = session,
	        .running = running,
	        .sleeping = session->off_cpu_event != NO_ID,
	};
	if (session->tracer)
		tracer_add_client(session->tracer, &poller->client);
	vec_each (thread, &session->converter->tasks.threads)
		if (*thread)
			take_thread(&poller->sampler,
			            (struct task_ids){(*thread)->process->pid, (*thread)->tid});
	vec_push(&session->samplers, &poller->sampler);
	return NULL;
}
