#include "formats/perf/samples.h"

#include "formats/imported.h"
#include "formats/perf/events.h"
#include "process/sites.h"

enum { FIRST_BATCH = 256 };

void perf_samples_init(struct perf_samples *samples, struct perf_header *header,
                       struct converter *converter)
{
	struct profile *profile = converter->profile;
	*samples = (struct perf_samples){.header = header, .converter = converter};
	vec_each (event, &header->events) {
		event->layout.machine = perf_machine(header);
		samples->has_stacks |= perf_event_has_stacks(event);
		vec_push(&samples->events, perf_event_is_dummy(event)
		                                   ? NO_ID
		                                   : perf_event_add(header, event, profile));
	}
	profile->run.callers_from = samples->has_stacks ? CALLERS_FROM_STACKS : CALLERS_UNKNOWN;
}

void perf_samples_deinit(struct perf_samples *samples)
{
	vec_deinit(&samples->events);
	vec_deinit(&samples->sample.frames);
	skipped_callers_deinit(&samples->callers);
	map_deinit(&samples->counter_ids);
	vec_deinit(&samples->counters);
	perf_tally_deinit(&samples->tally);
}

static size_t count_in_kernel(const struct perf_sample *sample)
{
	size_t count = 0;
	while (count < sample->frames.count && sample->frames.at[count].in_kernel)
		count++;
	return count;
}

/* The C library starts programs and threads, and seldom keeps frame pointers in doing so. */
static bool is_c_library(const struct object *object)
{
	static const char *const names[] = {"libc.", "libc-", "libpthread", "ld-"};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (starts_with(path_name(object->path), names[i]))
			return true;
	return false;
}

static const struct object *object_at(const struct process *process, const struct raw_frame *frame)
{
	const struct mapping *mapping =
	        space_find(&process->space, frame->address - frame->is_return);
	return mapping ? mapping->object : NULL;
}

static bool is_root(struct converter *converter, struct process *process,
                    const struct raw_frame *frame)
{
	const struct object *object = object_at(process, frame);
	struct site_finder finder = {.converter = converter, .process = process};
	enum pc_kind kind = frame->is_return ? PC_RETURN : PC_EXACT;
	return object && object->binary &&
	       site_in_process(&finder, frame->address, kind).rule->kind == RULE_ROOT;
}

/* Each branch is a call that has not returned, the latest first. The oldest may have been lost. */
static bool follow_branches(struct perf_samples *samples, struct process *process)
{
	struct perf_sample *sample = &samples->sample;
	size_t in_kernel = count_in_kernel(sample);
	bool has_user_frame = sample->frames.count > in_kernel;
	if (!cursor_left(&sample->branches))
		return !has_user_frame;
	sample->frames.count = in_kernel + has_user_frame;
	while (cursor_left(&sample->branches)) {
		uint64_t from = cursor_u64(&sample->branches), to = cursor_u64(&sample->branches);
		cursor_u64(&sample->branches); /* flags */
		if (sample->frames.count == in_kernel)
			vec_push(&sample->frames, {.address = to});
		vec_push(&sample->frames, {.address = from});
	}
	return is_root(samples->converter, process, vec_last(&sample->frames));
}

static void restore_caller(struct perf_samples *samples, const struct process *process, size_t leaf)
{
	__auto_type frames = &samples->sample.frames;
	uint64_t entry;
	if (!skipped_caller(&samples->callers, &process->space, frames->at[leaf].address,
	                    frames->at[leaf + 1].address, &entry))
		return;
	if (entry == UNKNOWN) {
		samples->lacking_callers++;
		return;
	}
	vec_reserve(frames, 1);
	struct raw_frame *place = &frames->at[leaf + 1];
	memmove(place + 1, place, (frames->count++ - leaf - 1) * sizeof(*place));
	*place = (struct raw_frame){.address = entry};
}

/* Gives false if the kernel's walk is known to have ended early. */
static bool follow_frame_pointers(struct perf_samples *samples, const struct perf_event *event,
                                  struct process *process)
{
	__auto_type frames = &samples->sample.frames;
	size_t in_kernel = count_in_kernel(&samples->sample), count = frames->count;
	if (count == in_kernel)
		return count < event->max_stack &&
		       !(event->lacks_user_chain && !space_is_empty(&process->space));
	/* Where code keeps no frame pointer, the walk takes data for return addresses. */
	while (frames->count > in_kernel + 1 && !object_at(process, vec_last(frames)))
		frames->count--;
	bool met_junk = frames->count < count;
	if (frames->count == in_kernel + 1)
		return is_root(samples->converter, process, vec_last(frames));
	restore_caller(samples, process, in_kernel);
	const struct object *outermost = object_at(process, vec_last(frames));
	if (count >= event->max_stack)
		return false;
	if (is_c_library(outermost))
		return true;
	return outermost->binary ? is_root(samples->converter, process, vec_last(frames))
	                         : !met_junk;
}

static void complete_stack(struct perf_samples *samples, const struct perf_event *event)
{
	struct perf_sample *sample = &samples->sample;
	struct raw_sample *raw = &sample->raw;
	if (!perf_event_has_stacks(event)) {
		raw->frames_are_whole = !samples->has_stacks;
		return;
	}
	if (event->layout.sample_type & PERF_SAMPLE_STACK_USER) {
		samples->not_unwound += event->layout.machine == EM_NONE;
		return;
	}
	struct process *process = tasks_thread(&samples->converter->tasks, raw->task)->process;
	raw->frames_are_whole = perf_event_has_call_branches(event)
	                                ? follow_branches(samples, process)
	                                : follow_frame_pointers(samples, event, process);
	raw->frames = sample->frames.at;
	raw->frame_count = sample->frames.count;
}

/* Its addresses are not those of this kernel or its processes. */
static bool is_foreign(const struct perf_record *record)
{
	return perf_record_mode(record) > PERF_RECORD_MISC_USER;
}

static uint32_t find_stack(struct perf_samples *samples, const struct perf_record *record,
                           const struct perf_event *event)
{
	struct converter *converter = samples->converter;
	struct profile *profile = converter->profile;
	if (is_foreign(record)) {
		const char *name = perf_record_mode(record) == PERF_RECORD_MISC_HYPERVISOR
		                           ? "[hypervisor]"
		                           : "[guest]";
		uint32_t binary = profile_binary_named(profile, name, NULL);
		return profile_stack(profile, NO_ID, imported_location(profile, binary, NULL));
	}
	complete_stack(samples, event);
	enum walk_end end = converter_walk(converter, &samples->sample.raw);
	profile->run.deep_stacks += end == WALK_STACK_CUT;
	return converter_stack(converter, samples->sample.raw.task, end);
}

static void set_event(struct perf_samples *samples, uint32_t event)
{
	uint32_t *id = &samples->events.at[event];
	if (*id == NO_ID)
		*id = perf_event_add(samples->header, &samples->header->events.at[event],
		                     samples->converter->profile);
	samples->sample.raw.event = *id;
}

/* With `-e '{a,b}:S'`, a sample holds readings, and stands for what each has gained. */
static void add_readings(struct perf_samples *samples, const struct perf_event *event,
                         uint32_t stack)
{
	struct perf_sample *sample = &samples->sample;
	for (uint64_t id, value; perf_sample_next_count(&event->layout, sample, &id, &value);) {
		uint32_t member = map_get(&samples->header->event_ids, id);
		uint64_t key = event->inherited ? pair_key(id, sample->raw.task.tid) : id;
		uint32_t *place = map_slot(&samples->counter_ids, key);
		if (*place == NO_ID) {
			*place = samples->counters.count;
			vec_push(&samples->counters, 0);
		}
		uint64_t *before = &samples->counters.at[*place];
		sample->raw.weight = value >= *before ? value - *before : value;
		*before = value;
		if (member == NO_ID || !sample->raw.weight)
			continue;
		set_event(samples, member);
		converter_add(samples->converter, &sample->raw, stack);
	}
}

struct error *perf_samples_add(struct perf_samples *samples, const struct perf_record *record,
                               uint32_t event_id)
{
	if (event_id == NO_ID)
		return error_new("a sample belongs to none of the file's events");
	const struct perf_event *event = &samples->header->events.at[event_id];
	if (!perf_record_read_sample(&event->layout, record, &samples->sample))
		return error_new("a sample is shorter than its fields");
	struct converter *converter = samples->converter;
	struct raw_sample *raw = &samples->sample.raw;
	set_event(samples, event_id);
	if ((event->layout.sample_type & PERF_SAMPLE_READ) &&
	    (event->layout.read_format & PERF_FORMAT_ID))
		add_readings(samples, event, find_stack(samples, record, event));
	else if (samples->has_stacks || converter->profile->keep_times ||
	         converter->names_need_times || is_foreign(record))
		converter_add(converter, raw, find_stack(samples, record, event));
	else
		perf_tally_add(&samples->tally, raw);

	/* Naming runs beside the reading. Early samples bring most of the addresses. */
	if (++samples->count >= FIRST_BATCH && (samples->count & (samples->count - 1)) == 0) {
		perf_tally_introduce(&samples->tally, converter);
		converter_settle(converter, false);
	}
	return NULL;
}

void perf_samples_flush(struct perf_samples *samples)
{
	perf_tally_flush(&samples->tally, samples->converter);
}

void perf_samples_finish(struct perf_samples *samples)
{
	perf_samples_flush(samples);
	converter_settle(samples->converter, true);
	struct profile *profile = samples->converter->profile;
	const char *architecture = samples->header->architecture;
	/* Some old kernels give the samples of a clock a period of 1. */
	vec_each (event, &profile->events) {
		if (event->samples && event->total == event->samples &&
		    equal(profile_text(profile, event->unit), "nanoseconds")) {
			event->unit = profile_string(profile, "samples");
			event->period = 1;
		}
	}
	if (samples->not_unwound)
		profile_note(profile, "stacks of %s cannot be unwound, so callers are missing",
		             architecture ? architecture : "this architecture");
	if (samples->lacking_callers * 100 > samples->count)
		profile_note(
		        profile,
		        "%ju stacks skip a caller, as they follow frame pointers from code that "
		        "has none; record with --call-graph dwarf, or with truprof",
		        (uintmax_t)samples->lacking_callers);
}
