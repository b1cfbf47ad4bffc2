#include "capture/perf_sampler.h"

#include <inttypes.h>

#include "base/clock.h"
#include "capture/counters.h"
#include "capture/deep_stacks.h"
#include "capture/maps.h"
#include "capture/proc.h"

/* Early on, the rings are read more often, so that a short run's files are caught in time. */
enum { DRAINS_PER_AGE = 20, ATTACH_ROUNDS = 4 };
/* Reading the counts visits each thread on each CPU. It may take 1 in so much of the time. */
enum { SCALING_SHARE = 20 };
enum { MANY_THROTTLES = 20 };
#define SHORTEST_INTERVAL NS_PER_MS
#define LONGEST_INTERVAL (50 * NS_PER_MS)
#define SCALING_INTERVAL (20 * NS_PER_MS)

struct perf_sampler {
	struct sampler sampler;
	struct session *session;
	struct counters counters;
	struct perf_sample sample;
	struct deep_stacks *deep; /* or NULL */
	double *scales; /* by event: makes up for the time that it had no hardware counter */
	uint64_t next_scaling;
	uint64_t lost, throttles;
};

/*
 * The kernel's copy also ends at a page that the program has never touched, as in a large buffer.
 * Reading such pages maps the kernel's page of zeros there, so that later copies get past them.
 * Gives where the copy ended, if that was the cause; or 0.
 */
static uint64_t mend_hole(const struct raw_sample *sample, size_t stack_copy)
{
	const struct thread_memory *memory = sample->memory;
	uint64_t distance = memory->missed_address - memory->window_address;
	if (distance >= stack_copy)
		return 0;
	AUTO(free) uint8_t *bytes = NEW_ARRAY(uint8_t, distance + 1);
	proc_read_some(sample->task.tid, memory->window_address, bytes, distance + 1);
	return memory->window_address + memory->window.size;
}

static void take_sample(struct perf_sampler *perf, const struct perf_record *record)
{
	struct session *session = perf->session;
	struct raw_sample *raw = &perf->sample.raw;
	struct cursor identifier = record->body;
	uint32_t event = map_get(&perf->counters.event_of_id, cursor_u64(&identifier));
	if (event == NO_ID ||
	    !perf_record_read_sample(&perf->counters.layout, record, &perf->sample))
		return;
	raw->event = session->first_event + event;
	raw->weight = raw->event == session->clock_event
	                      ? session->settings->period_ns
	                      : (uint64_t)((double)raw->weight * perf->scales[event] + 0.5);

	struct converter *converter = session->converter;
	enum walk_end end = converter_walk(converter, raw);
	/* The record of a mapping may be among those that were lost. */
	if (converter->met_unmapped && perf->lost) {
		maps_refresh(converter, raw->task);
		end = converter_walk(converter, raw);
	}
	struct reach near = {perf->counters.stack_copy};
	if (end == WALK_STACK_CUT)
		near.hole = mend_hole(raw, near.size);
	bool may_hold = perf->deep && end == WALK_STACK_CUT && raw->event == session->clock_event;
	if (!may_hold || !deep_stacks_offer(perf->deep, raw, near))
		converter_add_walked(converter, raw, end);
}

static void take_record(void *context, const struct perf_record *record)
{
	struct perf_sampler *perf = context;
	struct cursor in = record->body;
	if (record->type == PERF_RECORD_SAMPLE) {
		take_sample(perf, record);
	} else if (record->type == PERF_RECORD_LOST) {
		cursor_u64(&in);
		perf->lost += cursor_u64(&in);
	} else if (record->type == PERF_RECORD_LOST_SAMPLES) {
		perf->lost += cursor_u64(&in);
	} else if (record->type == PERF_RECORD_THROTTLE) {
		perf->throttles++;
	} else {
		perf_record_convert(&perf->counters.layout, record, perf->session->converter);
	}
}

static void drain(struct perf_sampler *perf)
{
	rings_drain(&perf->counters.rings, &perf->counters.layout, take_record, perf);
	perf->session->profile->run.lost_samples = perf->lost;
}

static void update_scales(struct perf_sampler *perf)
{
	const event_vec *events = &perf->session->settings->events;
	for (uint32_t event = 0; event < events->count; event++) {
		if (events->at[event].type == PERF_TYPE_SOFTWARE)
			continue;
		struct counter_totals totals = counters_read(&perf->counters, event);
		if (totals.running_ns)
			perf->scales[event] =
			        MAX((double)totals.enabled_ns / (double)totals.running_ns, 1);
	}
}

static uint64_t advance(struct sampler *sampler, uint64_t now)
{
	struct perf_sampler *perf = (struct perf_sampler *)sampler;
	const struct record_settings *settings = perf->session->settings;
	uint64_t early = (now - perf->session->converter->start_time) / DRAINS_PER_AGE;
	if (now >= perf->next_scaling) {
		uint64_t cpu_before = clock_read(CLOCK_THREAD_CPUTIME_ID);
		update_scales(perf);
		uint64_t cost = clock_read(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
		perf->next_scaling = now + MAX(MIN(early, SCALING_INTERVAL), cost * SCALING_SHARE);
	}
	drain(perf);
	uint64_t ring_lasts = perf->counters.ring_size / perf->counters.stack_copy *
	                      settings->period_ns / settings->events.count;
	return now + MIN(MAX(early, SHORTEST_INTERVAL), MIN(ring_lasts / 4, LONGEST_INTERVAL));
}

static void compare_with_count(struct perf_sampler *perf, uint32_t event,
                               struct counter_totals totals)
{
	struct profile *profile = perf->session->profile;
	const struct profile_event *row = &profile->events.at[perf->session->first_event + event];
	const char *name = profile_text(profile, row->name);
	if (perf->counters.cpus_lacking.at[event])
		profile_note(profile,
		             "%u of the %zu CPUs cannot count %s, so what ran on them is missing",
		             perf->counters.cpus_lacking.at[event],
		             (size_t)perf->counters.cpus.count, name);
	if (totals.enabled_ns && !totals.running_ns)
		profile_note(profile,
		             "%s was not counted: it never had its turn on a hardware counter",
		             name);
	if (perf->scales[event] > 1.01)
		profile_note(profile,
		             "%s shared a hardware counter: it ran %.0f%% of the time, and is "
		             "scaled up to match",
		             name, 100 / perf->scales[event]);
	uint64_t counted = (uint64_t)((double)totals.value * perf->scales[event]);
	if (row->total < counted - counted / 20)
		profile_note(profile,
		             "the samples stand for %" PRIu64 " of the %" PRIu64
		             " %s that the kernel counted",
		             row->total, counted, name);
}

static void finish(struct sampler *sampler)
{
	struct perf_sampler *perf = (struct perf_sampler *)sampler;
	struct session *session = perf->session;
	update_scales(perf);
	drain(perf);
	uint64_t lost = 0;
	for (uint32_t event = 0; event < session->settings->events.count; event++) {
		struct counter_totals totals = counters_read(&perf->counters, event);
		lost += totals.lost;
		if (session->first_event + event == session->clock_event)
			session->counted_ns = totals.value;
		else
			compare_with_count(perf, event, totals);
	}
	if (perf->throttles >= MANY_THROTTLES && session->clock_event != NO_ID)
		profile_note(session->profile, "the kernel held samples back, as they came faster "
		                               "than kernel.perf_event_max_sample_rate; lower -F");
	if (session->profile->run.deep_stacks && session->no_tracer)
		profile_note(session->profile,
		             "some stacks are cut: they are beyond perf_event's reach, and %s",
		             session->no_tracer->message);
	/* A ring tells of a loss only with its next record, and there may have been none. */
	session->profile->run.lost_samples = MAX(perf->lost, lost);
}

static void destroy(struct sampler *sampler)
{
	struct perf_sampler *perf = (struct perf_sampler *)sampler;
	counters_deinit(&perf->counters);
	vec_deinit(&perf->sample.frames);
	free(perf->scales);
	free(perf);
}
DEFINE_DESTROY(destroy, struct sampler)

static void name_thread(struct perf_sampler *perf, struct task_ids task)
{
	struct task_status status;
	AUTO(thread_files_close) struct thread_files files = thread_files_of(task);
	if (thread_status(&files, &status))
		tasks_rename(&perf->session->converter->tasks, task, status.name);
}

/* A thread that starts meanwhile has inherited the counters if a record tells of it. */
static struct error *attach_to_threads(struct perf_sampler *perf)
{
	struct converter *converter = perf->session->converter;
	uint32_t pid = perf->session->pid;
	name_thread(perf, (struct task_ids){pid, pid});
	for (size_t round = 0, added = 1; round < ATTACH_ROUNDS && added; round++) {
		AUTO(vec_deinit) id_vec tids = {0};
		proc_list_threads(pid, &tids);
		if (tids.count)
			maps_refresh(converter, (struct task_ids){pid, *vec_last(&tids)});
		drain(perf);
		added = 0;
		vec_each (tid, &tids) {
			if (map_get(&converter->tasks.thread_ids, *tid) != NO_ID)
				continue;
			name_thread(perf, (struct task_ids){pid, *tid});
			TRY(counters_add_thread(&perf->counters, (pid_t)*tid));
			drain(perf);
			added++;
		}
	}
	return NULL;
}

struct error *perf_sampler_start(struct session *session)
{
	struct perf_sampler *perf = NEW(struct perf_sampler);
	AUTO(destroy) struct sampler *sampler = &perf->sampler;
	*sampler = (struct sampler){.advance = advance, .finish = finish, .destroy = destroy};
	perf->session = session;
	perf->scales = NEW_ARRAY(double, session->settings->events.count);
	for (size_t event = 0; event < session->settings->events.count; event++)
		perf->scales[event] = 1;
	TRY(counters_init(&perf->counters, session->settings, session->pid));
	if (!session->settings->command)
		TRY(attach_to_threads(perf));

	vec_each (owner, &perf->counters.ring_owners)
		if (*owner != NO_ID)
			vec_push(&session->waits, {perf->counters.all.at[*owner].fd, POLLIN});
	session->kernel_hidden = perf->counters.kernel_hidden;
	vec_push(&session->samplers, TAKE(sampler));
	if (session->tracer)
		perf->deep = deep_stacks_start(session);
	return NULL;
}
