#include "analysis/merge.h"

#include "base/buffer.h"

enum { MOST_NOTES = 10 };

/* For each table of the part, the ids that its rows have in the sum. */
struct translation {
	const struct profile *part;
	struct profile *sum;
	id_vec strings, events, binaries, functions, frames, locations, stacks, threads;
};

static void translation_deinit(struct translation *ids)
{
	id_vec *tables[] = {&ids->strings, &ids->events,    &ids->binaries, &ids->functions,
	                    &ids->frames,  &ids->locations, &ids->stacks,   &ids->threads};
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		vec_deinit(tables[i]);
}
DEFINE_DEINIT(translation_deinit, struct translation)

static void translate(const id_vec *table, uint32_t *id)
{
	if (*id < table->count)
		*id = table->at[*id];
}

static struct error *events_differ(const struct translation *ids)
{
	AUTO(vec_deinit) struct buffer text = {0};
	const struct profile *profiles[] = {ids->part, ids->sum};
	for (size_t i = 0; i < COUNT_OF(profiles); i++) {
		buffer_add_string(&text, i ? ", and the profiles before it " : "it measures ");
		vec_each (event, &profiles[i]->events)
			buffer_printf(&text, "%s%s (%s)",
			              event == profiles[i]->events.at ? "" : ", ",
			              profile_text(profiles[i], event->name),
			              profile_text(profiles[i], event->unit));
		if (profiles[i]->events.count == 0)
			buffer_add_string(&text, "only calls");
	}
	return error_hint(error_new("%s", buffer_string(&text)),
	                  "only profiles of the same events can be summed");
}

static void copy_events(struct translation *ids)
{
	vec_each (event, &ids->part->events) {
		struct profile_event row = *event;
		translate(&ids->strings, &row.name);
		translate(&ids->strings, &row.unit);
		row.samples = row.total = 0;
		vec_push(&ids->sum->events, row);
	}
}

static struct error *match_events(struct translation *ids)
{
	size_t count = ids->sum->events.count;
	if (ids->part->events.count != count)
		return events_differ(ids);
	AUTO(free) bool *taken = NEW_ARRAY(bool, count);
	for (size_t theirs = 0; theirs < count; theirs++) {
		size_t ours = 0;
		while (ours < count &&
		       (taken[ours] || !profile_events_alike(ids->sum, ours, ids->part, theirs)))
			ours++;
		if (ours == count)
			return events_differ(ids);
		if (ids->sum->events.at[ours].period != ids->part->events.at[theirs].period)
			ids->sum->events.at[ours].period = UNKNOWN;
		taken[ours] = true;
		vec_push(&ids->events, ours);
	}
	return NULL;
}

/* Each of a thousand ranks may have a note with figures of its own. */
static void add_note(struct profile *sum, const char *note, bool first)
{
	if (first || sum->notes.count < MOST_NOTES)
		profile_note(sum, "%s", note);
	else
		profile_note(sum, "for any further notes, see the runs' own files");
}

static void add_facts(const struct translation *ids, bool first)
{
	struct profile *sum = ids->sum;
	struct profile_run *ours = &sum->run, theirs = ids->part->run;
	translate(&ids->strings, &theirs.host);
	vec_each (note, &ids->part->notes)
		add_note(sum, profile_text(ids->part, *note), first);
	if (first) {
		*ours = theirs;
		sum->format = ids->part->format;
		vec_each (word, &ids->part->command) {
			vec_push(&sum->command, *word);
			translate(&ids->strings, vec_last(&sum->command));
		}
		return;
	}
	if (!equal(sum->format, ids->part->format))
		sum->format = "mixed";
	bool same_command = sum->command.count == ids->part->command.count;
	for (size_t i = 0; same_command && i < sum->command.count; i++)
		same_command = equal(sum->strings.strings.at[sum->command.at[i]],
		                     ids->part->strings.strings.at[ids->part->command.at[i]]);
	if (!same_command)
		sum->command.count = 0;
	if (ours->host != theirs.host)
		ours->host = NO_ID;
	ours->unfinished |= theirs.unfinished;
	ours->start_ns = MIN(ours->start_ns, theirs.start_ns);
	/* Each run's times count from its own start, so the runs lie side by side. */
	ours->duration_ns = MAX(ours->duration_ns, theirs.duration_ns);
	ours->lost_samples = add_if_known(ours->lost_samples, theirs.lost_samples);
	ours->deep_stacks = add_if_known(ours->deep_stacks, theirs.deep_stacks);
	ours->unsampled_ns = add_if_known(ours->unsampled_ns, theirs.unsampled_ns);
	ours->unseen_system_ns = add_if_known(ours->unseen_system_ns, theirs.unseen_system_ns);
}

static void add_functions(struct translation *ids, bool counts_calls)
{
	vec_each (binary, &ids->part->binaries) {
		struct profile_binary row = *binary;
		translate(&ids->strings, &row.path);
		translate(&ids->strings, &row.build_id);
		vec_push(&ids->binaries, profile_binary(ids->sum, row));
	}
	vec_each (function, &ids->part->functions) {
		struct profile_function row = *function;
		uint32_t *strings[] = {&row.name, &row.symbol, &row.aliases, &row.module,
		                       &row.file};
		for (size_t i = 0; i < COUNT_OF(strings); i++)
			translate(&ids->strings, strings[i]);
		translate(&ids->binaries, &row.binary);
		uint32_t id = profile_function(ids->sum, row);
		ids->sum->functions.at[id].counted &= row.counted && counts_calls;
		vec_push(&ids->functions, id);
	}
}

static void add_stacks(struct translation *ids)
{
	vec_each (frame, &ids->part->frames) {
		struct profile_frame row = *frame;
		translate(&ids->functions, &row.function);
		translate(&ids->strings, &row.file);
		translate(&ids->frames, &row.outer);
		vec_push(&ids->frames, profile_frame(ids->sum, row));
	}
	vec_each (location, &ids->part->locations) {
		struct profile_location row = *location;
		translate(&ids->binaries, &row.binary);
		translate(&ids->frames, &row.frame);
		vec_push(&ids->locations, profile_location(ids->sum, row));
	}
	vec_each (stack, &ids->part->stacks) {
		struct profile_stack row = *stack;
		translate(&ids->stacks, &row.parent);
		translate(&ids->locations, &row.location);
		vec_push(&ids->stacks, profile_stack(ids->sum, row.parent, row.location));
	}
}

/* Gives the thread for samples that have none, which keeps a run apart even if it has no samples.
 */
static uint32_t add_threads(struct translation *ids, const char *name)
{
	uint32_t run = profile_string(ids->sum, name), repeated = NO_ID;
	size_t known = ids->sum->threads.count;
	vec_each (thread, &ids->part->threads) {
		struct profile_thread row = *thread;
		translate(&ids->strings, &row.name);
		translate(&ids->strings, &row.process_name);
		translate(&ids->strings, &row.run);
		if (row.run == NO_ID)
			row.run = run;
		vec_push(&ids->threads, profile_thread(ids->sum, row));
		if (name && row.tid != NO_ID && *vec_last(&ids->threads) < known)
			repeated = row.run;
	}
	if (repeated != NO_ID)
		profile_note(ids->sum, "%s seems to be in the sum more than once",
		             profile_text(ids->sum, repeated));
	bool needs_stand_in = ids->part->threads.count == 0;
	vec_each (sample, &ids->part->samples)
		needs_stand_in |= sample->thread == NO_ID;
	if (!name || !needs_stand_in)
		return NO_ID;
	return profile_thread(ids->sum, (struct profile_thread){NO_ID, NO_ID, NO_ID, NO_ID, run});
}

static void add_samples(struct translation *ids, struct sample_sink sink, const char *name)
{
	uint32_t stand_in = add_threads(ids, name);
	vec_each (sample, &ids->part->samples) {
		struct profile_sample row = *sample;
		translate(&ids->events, &row.event);
		translate(&ids->threads, &row.thread);
		translate(&ids->stacks, &row.stack);
		if (row.thread == NO_ID)
			row.thread = stand_in;
		if (sink.add)
			sink.add(sink.context, &row);
		else
			profile_add_sample(ids->sum, row);
	}
}

static void add_arcs(const struct translation *ids, bool counts_calls)
{
	vec_each (arc, &ids->part->arcs) {
		struct profile_arc row = *arc;
		translate(&ids->functions, &row.caller);
		translate(&ids->functions, &row.callee);
		translate(&ids->locations, &row.site);
		translate(&ids->events, &row.event);
		if (row.event != NO_ID || counts_calls)
			profile_add_arc(ids->sum, row);
	}
}

/* Counts from only some of the runs would pass for those of all. */
static void agree_on_calls(struct merger *merger, const struct profile *part)
{
	bool theirs = profile_call_count(part) != UNKNOWN;
	if (merger->parts == 0)
		merger->counts_calls = theirs;
	if (merger->counts_calls == theirs)
		return;
	profile_note(merger->sum, "calls are not shown, as only some of the runs counted them");
	if (merger->counts_calls)
		profile_forget_calls(merger->sum);
	merger->counts_calls = false;
}

struct error *merger_add(struct merger *merger, const struct profile *part, const char *name)
{
	AUTO(translation_deinit) struct translation ids = {.part = part, .sum = merger->sum};
	bool first = merger->parts == 0;
	vec_each (text, &part->strings.strings)
		vec_push(&ids.strings, profile_string(merger->sum, *text));
	if (first)
		copy_events(&ids);
	TRY(match_events(&ids));
	if (!first && part->run.callers_from != merger->sum->run.callers_from)
		return error_hint(error_new("it does not record callers in the same way as the "
		                            "profiles before it"),
		                  "a sum of profiles with and without stacks has no true totals");
	agree_on_calls(merger, part);
	add_facts(&ids, first);
	add_functions(&ids, merger->counts_calls);
	add_stacks(&ids);
	add_samples(&ids, merger->sink, name);
	add_arcs(&ids, merger->counts_calls);
	merger->parts++;
	return NULL;
}
