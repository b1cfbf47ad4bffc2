/* Keeps an image's list of modules in step with its mappings. */
#include "base/clock.h"
#include "base/sorted.h"
#include "capture/calls/counter.h"

/* No sample waits this long to be read. */
#define SAMPLE_DELAY (2 * NS_PER_SECOND)

static const struct live_mapping *mapping_at(const struct maps *maps, uint64_t address)
{
	const struct live_mapping *mapping = vec_floor(&maps->all, raw.start, address);
	return mapping && address < mapping->raw.end ? mapping : NULL;
}

/* A program may map a library to read it, or copy its own code to other memory in the same place.
 */
static bool is_loaded(const struct maps *maps, const struct binary *binary,
                      const struct raw_mapping *code)
{
	if (binary->machine != host_machine() || binary->pointer_size != sizeof(void *))
		return false;
	uint64_t bias = converter_bias(binary, code);
	vec_each (segment, &binary->segments) {
		const struct live_mapping *mapping = mapping_at(maps, bias + segment->address);
		if (segment->type == PT_LOAD && segment->file_size &&
		    (!mapping || mapping->raw.inode != code->inode ||
		     mapping->raw.start - mapping->raw.offset !=
		             bias + segment->address - segment->offset))
			return false;
	}
	return true;
}

static bool is_gone(const struct maps *maps, const struct module *module)
{
	const struct live_mapping *code = mapping_at(maps, module->code);
	return !code || (code->raw.inode ? raw_mapping_origin(&code->raw) != module->origin
	                                 : !code->executable);
}

static void forget_gone(struct image *image, const struct maps *maps, struct remote *remote)
{
	uint64_t now = clock_now();
	size_t kept = 0;
	vec_each (module, &image->unloaded)
		if (now - module->until < SAMPLE_DELAY)
			image->unloaded.at[kept++] = *module;
		else
			module_deinit(module);
	image->unloaded.count = kept;
	kept = 0;
	vec_each (module, &image->modules) {
		if (!is_gone(maps, module)) {
			image->modules.at[kept++] = *module;
			continue;
		}
		module_unmap(module, remote);
		module->until = now;
		vec_push(&image->unloaded, *module);
	}
	image->modules.count = kept;
}

/* Lists a binary that has been loaded, unless it is known or `mapping` is of something else. */
static struct module *add_module(struct call_counter *counter, struct image *image,
                                 const struct maps *maps, const struct live_mapping *mapping)
{
	const struct raw_mapping *raw = &mapping->raw;
	if (!mapping->executable || !raw->inode || vec_covering(&image->modules, raw->end - 1) ||
	    vec_covering(&image->modules, raw->start))
		return NULL;
	struct object_source *source = counter->session->converter->source;
	struct object *object = source->find(source, raw);
	if (!object || !object->binary || !is_loaded(maps, object->binary, raw))
		return NULL;
	struct subject *subject = subjects_get(&counter->subjects, counter->session, object);
	uint64_t bias = converter_bias(object->binary, raw), page = getpagesize();
	struct module module = {
	        .start = (bias + subject->span.start) & -page,
	        .end = bias + subject->span.end,
	        .bias = bias,
	        .subject = subject,
	        .origin = raw_mapping_origin(raw),
	        .code = raw->start,
	        .until = NEVER,
	};
	vec_push(&image->modules, module);
	vec_sort_by(&image->modules, start);
	return vec_floor(&image->modules, start, module.start);
}

static bool checks_leaks(struct task_ids task)
{
	AUTO(free) char *path = mem_printf("/proc/%u/environ", task.tid);
	AUTO(file_contents_deinit) struct file_contents environment = {0};
	error_destroy(file_contents_read(path, &environment));
	struct cursor in = cursor_over(environment.bytes, false);
	for (const char *entry; (entry = cursor_string(&in), !in.failed);)
		if ((starts_with(entry, "ASAN_OPTIONS=") || starts_with(entry, "LSAN_OPTIONS=")) &&
		    (strstr(entry, "detect_leaks=0") || strstr(entry, "detect_leaks=false")))
			return false;
	return true;
}

static struct error *find_conflict(const struct call_counter *counter, const struct task *task,
                                   const struct subject *subject)
{
	if (subject->plan.takes_table_register)
		return error_new("%s has its own use for %s, which counting needs",
		                 subject->object->path, counter->tracee->table_register);
	if (subject->checks_leaks && checks_leaks(task->ids))
		return error_hint(error_new("%s holds LeakSanitizer, which needs ptrace",
		                            subject->object->path),
		                  "set ASAN_OPTIONS=detect_leaks=0");
	return NULL;
}

static void patch(struct call_counter *counter, struct task *task, struct module *module)
{
	struct subject *subject = module->subject;
	counter_give_up(counter, find_conflict(counter, task, subject));
	if (counter->letting_go || !subject->plan.spots.count)
		return;
	AUTO(remote_deinit) struct remote remote = image_remote(task->image, task->ids.tid);
	AUTO(error_destroy) struct error *error = module_patch(module, &remote, task->ids);
	if (error && !task_is_ending(task)) {
		struct profile *profile = counter->session->profile;
		subject->problem = profile_text(profile, profile_string(profile, error->message));
	}
}

void modules_update(struct call_counter *counter, struct task *task)
{
	AUTO(maps_deinit) struct maps maps;
	maps_read(task->ids, &maps);
	if (!maps.all.count) {
		if (!task_is_ending(task))
			counter_give_up(counter,
			                error_new("process %u has closed its memory to tracers, as "
			                          "programs that hold secrets do",
			                          task->ids.pid));
		return;
	}
	struct remote remote = image_remote(task->image, task->ids.tid);
	forget_gone(task->image, &maps, &remote);
	remote_deinit(&remote);
	vec_each (mapping, &maps.all) {
		struct module *module = counter->letting_go
		                                ? NULL
		                                : add_module(counter, task->image, &maps, mapping);
		if (module)
			patch(counter, task, module);
	}
}

void modules_read_slots(struct image *image)
{
	vec_each (module, &image->modules) {
		struct range slots = module->subject->slots;
		u64_vec values = {0};
		vec_grow(&values, (slots.end - slots.start) / sizeof(uint64_t), 0);
		if (image_read(image, module->bias + slots.start, values.at,
		               values.count * sizeof(uint64_t))) {
			vec_deinit(&module->slots);
			module->slots = values;
		} else {
			vec_deinit(&values);
		}
	}
}

void modules_take_stock(struct call_counter *counter, const struct task *task)
{
	modules_read_slots(task->image);
	AUTO(maps_deinit) struct maps maps;
	maps_read(task->ids, &maps);
	/* While a library is being loaded, none of its code has run. */
	vec_each (other, &counter->tasks)
		if ((*other)->image == task->image && (*other)->loading)
			return;
	vec_each (mapping, &maps.all) {
		struct module *module = add_module(counter, task->image, &maps, mapping);
		if (module)
			module->subject->problem =
			        "it was loaded in a way that truprof cannot follow";
	}
}
