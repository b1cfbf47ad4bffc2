#include "process/converter.h"

#include "base/limits.h"
#include "process/jit.h"
#include "process/sites.h"

static struct object *add_object(struct converter *converter, enum object_kind kind,
                                 const char *path)
{
	vec_push(&converter->own_objects, object_create(kind, path));
	return *vec_last(&converter->own_objects);
}

struct converter *converter_create(struct profile *profile, struct object_source *source)
{
	struct converter *converter = NEW(struct converter);
	converter->profile = profile;
	converter->source = source;
	converter->namer = namer_create(source->kernel_symbols);
	converter->kernel = add_object(converter, OBJECT_KERNEL, "[kernel]");
	converter->nowhere = add_object(converter, OBJECT_MISSING, "[unmapped]");
	converter->system_call = converter->counting = NO_ID;
	return converter;
}

void converter_destroy(struct converter *converter)
{
	namer_destroy(converter->namer);
	tasks_deinit(&converter->tasks);
	vec_each (object, &converter->own_objects) {
		if ((*object)->jit)
			jit_destroy((*object)->jit);
		object_destroy(*object);
	}
	vec_deinit(&converter->own_objects);
	vec_deinit(&converter->locations);
	space_deinit(&converter->kernel_space);
	free(converter);
}

static bool has_no_file(const char *path)
{
	static const char *const prefixes[] = {"//anon", "/anon_hugepage", "/dev/zero", "/SYSV",
	                                       "[anon",  "[heap",          "[stack"};
	for (size_t i = 0; i < COUNT_OF(prefixes); i++)
		if (starts_with(path, prefixes[i]))
			return true;
	return !*path;
}

/*
 * Segments that lld or mold laid out share file pages, so an offset alone can belong to two. The
 * executable one is meant.
 */
uint64_t converter_bias(const struct binary *binary, const struct raw_mapping *raw)
{
	uint64_t bias = raw->start - raw->offset;
	vec_each (segment, &binary->segments) {
		if (segment->type != PT_LOAD ||
		    segment->offset >= raw->offset + (raw->end - raw->start) ||
		    segment->offset + segment->file_size <= raw->offset)
			continue;
		bias = raw->start - raw->offset - (segment->address - segment->offset);
		if (segment->flags & PF_X)
			break;
	}
	return bias;
}

static void map_generated(struct converter *converter, struct process *process,
                          struct mapping mapping)
{
	mapping.object = jit_object(converter, process);
	const struct mapping *below = space_find(&process->space, mapping.start);
	if (!below)
		below = space_find(&process->space, mapping.end - 1);
	if (below) {
		mapping.replaced = below->object->binary ? below->object : below->replaced;
		mapping.bias = below->bias;
	}
	space_map(&process->space, mapping);
}

void converter_map(struct converter *converter, const struct raw_mapping *raw)
{
	struct process *process = tasks_process(&converter->tasks, raw->pid);
	struct mapping mapping = {
	        .start = raw->start, .end = raw->end, .origin = raw_mapping_origin(raw)};
	if (jit_notice_dump(converter, process, raw))
		return;
	if (!has_no_file(raw->path))
		mapping.object = converter->source->find(converter->source, raw);
	if (!mapping.object) {
		map_generated(converter, process, mapping);
		return;
	}
	if (mapping.object->binary)
		mapping.bias = converter_bias(mapping.object->binary, raw);
	if (!process->program)
		process->program = mapping.object;
	space_map(&process->space, mapping);
}

void converter_suspect_copy(struct converter *converter, const struct raw_mapping *memory,
                            const struct raw_mapping *file)
{
	struct process *process = tasks_process(&converter->tasks, memory->pid);
	const struct mapping *mapping = space_find(&process->space, memory->start);
	if (!mapping || mapping->object->kind != OBJECT_GENERATED || file->offset)
		return;
	struct object *object = converter->source->find(converter->source, file);
	const struct segment *lowest =
	        object && object->binary ? binary_segment(object->binary, PT_LOAD) : NULL;
	if (!lowest)
		return;
	struct mapping suspect = *mapping;
	suspect.replaced = object;
	suspect.bias = file->start - (lowest->address - lowest->offset);
	vec_each (code, &object->binary->code)
		if (code->start + suspect.bias < suspect.end &&
		    code->end + suspect.bias > suspect.start)
			space_map(&process->space, suspect);
}

/* Partway through exec, the registers are still the old program's, whose memory is gone. */
static bool has_no_user_half(const struct process *process, const struct raw_sample *sample)
{
	return process->starting &&
	       (!sample->memory->window.size || !space_find(&process->space, sample->registers.pc));
}

/* False if there is no stack of the program's to follow. */
static bool leave_stub(struct converter *converter, const struct raw_sample *sample,
                       struct walk *walk)
{
	enum stub_work work = converter->stubs->leave(converter->stubs, sample, &walk->registers);
	if (work != STUB_NONE)
		vec_push(&converter->locations, location_of_counting(converter));
	return work != STUB_SETTING_UP;
}

enum walk_end converter_walk(struct converter *converter, const struct raw_sample *sample)
{
	struct process *process = tasks_thread(&converter->tasks, sample->task)->process;
	struct site_finder finder = {.converter = converter, .process = process, .trusted = true};
	converter->locations.count = 0;
	converter->met_unmapped = false;
	if (sample->in_system_call)
		vec_push(&converter->locations, location_of_system_call(converter));
	for (size_t i = 0; i < sample->frame_count; i++) {
		const struct raw_frame *frame = &sample->frames[i];
		enum pc_kind kind = frame->is_return ? PC_RETURN : PC_EXACT;
		struct site site = frame->in_kernel
		                           ? site_in_kernel(converter, frame->address, kind)
		                           : site_in_process(&finder, frame->address, kind);
		vec_push(&converter->locations, site.location);
	}
	if (!sample->layout) {
		if (!converter->locations.count)
			vec_push(&converter->locations,
			         site_in_process(&finder, 0, PC_EXACT).location);
		return sample->frames_are_whole ? WALK_ROOT : WALK_NO_RULE;
	}

	if (!sample->frame_count)
		process->starting = false;
	else if (has_no_user_half(process, sample))
		return WALK_ROOT;
	finder.trusted = false;
	finder.layout = sample->layout;
	struct walk walk = {
	        sample->layout, sample->registers,
	        sample->memory, site_in_process,
	        &finder,        sample->frame_limit ? sample->frame_limit : STACK_DEPTH_LIMIT};
	if (converter->stubs && !leave_stub(converter, sample, &walk))
		return WALK_ROOT;
	enum walk_end end = walk_stack(&walk, &converter->locations);
	/* On the way to the root, a walk may try words that are no addresses. */
	converter->met_unmapped &= end != WALK_ROOT;
	return end;
}

uint32_t converter_stack(struct converter *converter, struct task_ids task, enum walk_end end)
{
	struct thread *thread = tasks_thread(&converter->tasks, task);
	id_vec *locations = &converter->locations;
	if (end != WALK_ROOT)
		vec_push(locations, NO_ID);
	size_t depth = locations->count, same = 0;
	while (same < MIN(depth, thread->locations.count) &&
	       thread->locations.at[same] == locations->at[depth - 1 - same])
		same++;
	thread->locations.count = thread->stacks.count = same;
	uint32_t stack = same ? thread->stacks.at[same - 1] : NO_ID;
	for (size_t i = depth - same; i-- > 0;) {
		stack = profile_stack(converter->profile, stack, locations->at[i]);
		vec_push(&thread->locations, locations->at[i]);
		vec_push(&thread->stacks, stack);
	}
	return stack;
}

static uint32_t thread_row(struct converter *converter, struct thread *thread)
{
	struct profile *profile = converter->profile;
	const struct process *process = thread->process;
	if (thread->row == NO_ID || thread->row_image != process->image) {
		struct profile_thread row = {
		        .pid = process->pid,
		        .tid = thread->tid,
		        .name = profile_string(profile, *thread->name ? thread->name : NULL),
		        .process_name =
		                profile_string(profile, *process->name ? process->name : NULL),
		        .run = NO_ID,
		};
		thread->row = profile_thread(profile, row);
		thread->row_image = process->image;
	}
	return thread->row;
}

void converter_add_row(struct converter *converter, const struct profile_sample *row)
{
	profile_add_sample(converter->profile, *row);
	if (converter->writer)
		profile_writer_add_sample(converter->writer, row);
}

struct profile_sample converter_row(struct converter *converter, const struct raw_sample *sample,
                                    uint32_t stack)
{
	struct thread *thread = tasks_thread(&converter->tasks, sample->task);
	return (struct profile_sample){
	        .time = sample->time == UNKNOWN
	                        ? UNKNOWN
	                        : sample->time - MIN(sample->time, converter->start_time),
	        .weight = sample->weight,
	        .count = 1 + sample->repeats,
	        .event = sample->event,
	        .thread = thread_row(converter, thread),
	        .stack = stack,
	};
}

void converter_put(struct converter *converter, struct profile_sample row)
{
	uint32_t pid = converter->profile->threads.at[row.thread].pid;
	struct process *process = tasks_find_process(&converter->tasks, pid);
	if (!process || !jit_hold_sample(process, &row))
		converter_add_row(converter, &row);
}

void converter_add(struct converter *converter, const struct raw_sample *sample, uint32_t stack)
{
	converter_put(converter, converter_row(converter, sample, stack));
}

void converter_add_walked(struct converter *converter, const struct raw_sample *sample,
                          enum walk_end end)
{
	converter_add(converter, sample, converter_stack(converter, sample->task, end));
	uint64_t *deep_stacks = &converter->profile->run.deep_stacks;
	*deep_stacks += end == WALK_STACK_CUT && *deep_stacks != UNKNOWN;
}

enum walk_end converter_sample(struct converter *converter, const struct raw_sample *sample)
{
	enum walk_end end = converter_walk(converter, sample);
	converter_add_walked(converter, sample, end);
	return end;
}

void converter_end_samples(struct converter *converter)
{
	vec_each (object, &converter->own_objects)
		if ((*object)->jit)
			jit_finish(converter, *object);
}

void converter_settle(struct converter *converter, bool last)
{
	if (last)
		converter_end_samples(converter);
	AUTO(vec_deinit) id_vec named = {0};
	namer_collect(converter->namer, last, converter->profile, &named);
	for (size_t i = 0; converter->writer && i < named.count; i++)
		profile_writer_touch(converter->writer, TABLE_LOCATIONS, named.at[i]);
}
