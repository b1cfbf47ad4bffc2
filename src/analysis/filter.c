#include "analysis/filter.h"

#include <fnmatch.h>
#include <stdio.h>

#include "analysis/cost.h"
#include "analysis/find.h"
#include "base/suggest.h"

enum { IN_FOCUS = 1, IGNORED = 2 };

static struct error *mark_functions(const struct profile *profile, const string_vec *names,
                                    uint8_t mark, uint8_t *marks)
{
	AUTO(vec_deinit) id_vec functions = {0};
	vec_each (name, names)
		TRY(find_functions(profile, *name, &functions));
	vec_each (function, &functions)
		marks[*function] |= mark;
	return NULL;
}

/* Gives each stack the marks of all the functions in it. */
static struct error *mark_stacks(const struct filter *filter, const struct profile *profile,
                                 uint8_t *of_stack)
{
	AUTO(free) uint8_t *of_function = NEW_ARRAY(uint8_t, profile->functions.count);
	AUTO(free) uint8_t *of_frame = NEW_ARRAY(uint8_t, profile->frames.count);
	TRY(mark_functions(profile, &filter->focus, IN_FOCUS, of_function));
	TRY(mark_functions(profile, &filter->ignore, IGNORED, of_function));
	for (size_t id = 0; id < profile->frames.count; id++) {
		const struct profile_frame *frame = &profile->frames.at[id];
		of_frame[id] = of_function[frame->function] |
		               (frame->outer == NO_ID ? 0 : of_frame[frame->outer]);
	}
	for (size_t id = 0; id < profile->stacks.count; id++) {
		struct profile_stack stack = profile->stacks.at[id];
		uint32_t frame = stack.location == NO_ID
		                         ? NO_ID
		                         : profile->locations.at[stack.location].frame;
		of_stack[id] = (stack.parent == NO_ID ? 0 : of_stack[stack.parent]) |
		               (frame == NO_ID ? 0 : of_frame[frame]);
	}
	return NULL;
}

enum task_kind { THREAD, PROCESS, RUN };

static bool task_fits(const struct profile *profile, const struct profile_thread *thread,
                      enum task_kind kind, struct suggestion *wanted)
{
	uint32_t id = (uint32_t[]){thread->tid, thread->pid, NO_ID}[kind];
	uint32_t text = (uint32_t[]){thread->name, thread->process_name, thread->run}[kind];
	const char *name = profile_text(profile, text);
	char number[16];
	snprintf(number, sizeof(number), "%u", id);
	if (id != NO_ID && equal(number, wanted->typed))
		return true;
	if (!name)
		return false;
	suggestion_offer(wanted, name);
	return equal(name, wanted->typed) || fnmatch(wanted->typed, name, 0) == 0;
}

static struct error *drop_tasks(const struct profile *profile, enum task_kind kind,
                                const string_vec *names, bool *dropped)
{
	static const char *const kinds[] = {"thread", "process", "run"};
	AUTO(free) bool *kept = NEW_ARRAY(bool, profile->threads.count);
	vec_each (name, names) {
		struct suggestion wanted = {.typed = *name};
		bool found = false;
		for (size_t id = 0; id < profile->threads.count; id++)
			if (task_fits(profile, &profile->threads.at[id], kind, &wanted))
				found = kept[id] = true;
		if (found)
			continue;
		struct error *error = error_new("the profile has no %s '%s'", kinds[kind], *name);
		return suggestion_hint(
		        &wanted, error_hint(error, "'report --by %s' lists them", kinds[kind]));
	}
	for (size_t id = 0; names->count > 0 && id < profile->threads.count; id++)
		dropped[id] |= !kept[id];
	return NULL;
}

static bool picks_tasks(const struct filter *filter)
{
	return filter->threads.count || filter->processes.count || filter->runs.count;
}

static bool passes(const struct filter *filter, const struct profile_sample *sample,
                   const uint8_t *stack_marks, const bool *dropped_threads)
{
	if (sample->thread == NO_ID ? picks_tasks(filter) : dropped_threads[sample->thread])
		return false;
	if (filter->by_time && (sample->time < filter->from_ns || sample->time >= filter->until_ns))
		return false;
	return stack_marks[sample->stack] == (filter->focus.count ? IN_FOCUS : 0);
}

static void keep_samples(const struct filter *filter, struct profile *profile,
                         const uint8_t *stack_marks, const bool *dropped_threads)
{
	AUTO(vec_deinit) __auto_type samples = profile->samples;
	profile->samples.at = NULL;
	profile_forget_samples(profile);
	vec_each (sample, &samples)
		if (passes(filter, sample, stack_marks, dropped_threads))
			profile_add_sample(profile, *sample);
}

static struct error *check_applies(const struct filter *filter, const struct profile *profile)
{
	if (profile->events.count == 0)
		return error_new("this profile has only call counts, and no samples to filter");
	if ((filter->focus.count || filter->ignore.count) &&
	    profile->run.callers_from != CALLERS_FROM_STACKS)
		return error_hint(
		        error_new("--focus and --ignore need stacks; this profile has none"),
		        "to list only some functions, use 'report --match'");
	vec_each (sample, &profile->samples)
		if (filter->by_time && sample->time == UNKNOWN)
			return error_new("--time needs the samples' times; this profile has none");
	return NULL;
}

struct error *filter_apply(const struct filter *filter, struct profile *profile)
{
	if (!filter->focus.count && !filter->ignore.count && !picks_tasks(filter) &&
	    !filter->by_time)
		return NULL;
	TRY(check_applies(filter, profile));
	AUTO(free) uint8_t *stack_marks = NEW_ARRAY(uint8_t, profile->stacks.count);
	AUTO(free) bool *dropped_threads = NEW_ARRAY(bool, profile->threads.count);
	TRY(mark_stacks(filter, profile, stack_marks));
	TRY(drop_tasks(profile, THREAD, &filter->threads, dropped_threads));
	TRY(drop_tasks(profile, PROCESS, &filter->processes, dropped_threads));
	TRY(drop_tasks(profile, RUN, &filter->runs, dropped_threads));

	struct profile_event before = profile->events.at[0];
	keep_samples(filter, profile, stack_marks, dropped_threads);
	profile_note(profile, "filters keep %.1f%% of %s; shares are of what is kept",
	             100 * share_of(profile->events.at[0].total, before.total),
	             profile_text(profile, before.name));
	if (profile_call_count(profile) != UNKNOWN)
		profile_note(profile,
		             "calls are not shown, as they were counted for the whole run");
	profile_forget_calls(profile);
	profile->arcs.count = 0;
	index_deinit(&profile->index.arcs);
	if (profile->run.callers_from != CALLERS_FROM_STACKS)
		profile->run.callers_from = CALLERS_UNKNOWN;
	return NULL;
}
