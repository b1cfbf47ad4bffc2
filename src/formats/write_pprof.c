/* pprof's profile.proto, gzipped. */
#include "formats/format.h"
#include "formats/pprof/out.h"

/* The sample types are "samples" for the event shown, each event, and "calls". */
struct columns {
	uint32_t shown;
	bool has_counts, has_calls;
};

static void add_value_type(struct pprof_out *out, unsigned field, const char *type,
                           const char *unit)
{
	proto_add_number(&out->message, VALUE_TYPE, pprof_out_string(out, type));
	proto_add_number(&out->message, VALUE_UNIT, pprof_out_string(out, unit));
	pprof_out_add(out, field);
}

static void add_event_type(struct pprof_out *out, unsigned field, const struct profile_event *event)
{
	const char *unit = profile_text(out->profile, event->unit);
	add_value_type(out, field, profile_text(out->profile, event->name),
	               !unit || equal(unit, "samples") || equal(unit, "instructions") ? "count"
	                                                                              : unit);
}

static void add_types(struct pprof_out *out, const struct columns *columns)
{
	const struct profile *profile = out->profile;
	if (columns->has_counts)
		add_value_type(out, PROFILE_SAMPLE_TYPE, "samples", "count");
	vec_each (event, &profile->events)
		add_event_type(out, PROFILE_SAMPLE_TYPE, event);
	if (columns->has_calls)
		add_value_type(out, PROFILE_SAMPLE_TYPE, PPROF_CALLS, "count");
	if (!profile->events.count)
		return;
	const struct profile_event *shown = &profile->events.at[columns->shown];
	add_event_type(out, PROFILE_PERIOD_TYPE, shown);
	proto_add_number(&out->file, PROFILE_PERIOD, or_zero(shown->period));
	proto_add_number(&out->file, PROFILE_DEFAULT_SAMPLE_TYPE, pprof_out_text(out, shown->name));
}

static void add_label(struct pprof_out *out, const char *key, const char *text)
{
	if (!text)
		return;
	proto_add_number(&out->part, LABEL_KEY, pprof_out_string(out, key));
	proto_add_number(&out->part, LABEL_STRING, pprof_out_string(out, text));
	proto_add_part(&out->message, SAMPLE_LABEL, &out->part);
}

/* As text, since pprof would scale a number and take ranges of it. */
static void add_id_label(struct pprof_out *out, const char *key, uint32_t id)
{
	char text[16];
	snprintf(text, sizeof(text), "%u", id);
	add_label(out, key, id == NO_ID ? NULL : text);
}

static void add_values(struct pprof_out *out, const struct columns *columns,
                       const struct profile_sample *sample, uint64_t calls)
{
	const struct profile *profile = out->profile;
	if (columns->has_counts)
		buffer_add_uleb(&out->part,
		                profile_event_includes(profile, columns->shown, sample->event)
		                        ? sample->count
		                        : 0);
	for (size_t event = 0; event < profile->events.count; event++)
		buffer_add_uleb(&out->part, profile_event_includes(profile, event, sample->event)
		                                    ? MIN(sample->weight, INT64_MAX)
		                                    : 0);
	if (columns->has_calls)
		buffer_add_uleb(&out->part, MIN(calls, INT64_MAX));
	proto_add_part(&out->message, SAMPLE_VALUE, &out->part);
}

static void add_sample(struct pprof_out *out, const struct columns *columns,
                       const struct profile_sample *sample)
{
	const struct profile *profile = out->profile;
	for (uint32_t id = sample->stack; id != NO_ID; id = profile->stacks.at[id].parent)
		buffer_add_uleb(&out->part,
		                pprof_out_location(out, profile->stacks.at[id].location));
	proto_add_part(&out->message, SAMPLE_LOCATION, &out->part);
	add_values(out, columns, sample, 0);
	if (sample->thread != NO_ID) {
		const struct profile_thread *thread = &profile->threads.at[sample->thread];
		add_label(out, "thread", profile_text(profile, thread->name));
		add_label(out, "process", profile_text(profile, thread->process_name));
		add_label(out, "run", profile_text(profile, thread->run));
		add_id_label(out, "tid", thread->tid);
		add_id_label(out, "pid", thread->pid);
	}
	pprof_out_add(out, PROFILE_SAMPLE);
}

static void add_calls(struct pprof_out *out, const struct columns *columns,
                      const struct profile_arc *arc)
{
	uint64_t callee = pprof_out_entry(out, arc->callee);
	uint64_t caller = arc->caller == NO_ID ? 0 : pprof_out_entry(out, arc->caller);
	buffer_add_uleb(&out->part, callee);
	if (caller)
		buffer_add_uleb(&out->part, caller);
	proto_add_part(&out->message, SAMPLE_LOCATION, &out->part);
	add_values(out, columns, &(struct profile_sample){0}, arc->value);
	pprof_out_add(out, PROFILE_SAMPLE);
}

static void add_run(struct pprof_out *out)
{
	const struct profile *profile = out->profile;
	proto_add_number(&out->file, PROFILE_TIME, or_zero(profile->run.start_ns));
	proto_add_number(&out->file, PROFILE_DURATION, or_zero(profile->run.duration_ns));
	vec_each (note, &profile->notes)
		proto_add_number(&out->file, PROFILE_COMMENT, pprof_out_text(out, *note));
	if (profile->run.callers_from != CALLERS_FROM_STACKS)
		proto_add_number(&out->file, PROFILE_COMMENT,
		                 pprof_out_string(out, PPROF_NO_STACKS));
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *stream)
{
	struct columns columns = {.shown = options->event};
	columns.has_counts = profile->events.count && !profile->events.at[columns.shown].exact;
	vec_each (event, &profile->events)
		columns.has_counts &= !equal(profile_text(profile, event->name), "samples");
	vec_each (arc, &profile->arcs)
		columns.has_calls |= arc->event == NO_ID;

	AUTO(pprof_out_deinit) struct pprof_out out;
	pprof_out_init(&out, profile, options->no_inline, stream);
	add_types(&out, &columns);
	vec_each (sample, &profile->samples)
		add_sample(&out, &columns, sample);
	vec_each (arc, &profile->arcs)
		if (arc->event == NO_ID)
			add_calls(&out, &columns, arc);
	add_run(&out);
	pprof_out_finish(&out);
	return NULL;
}

const struct writer write_pprof = {.name = "pprof", .write = write_file};
