/* The Firefox Profiler's "processed" format. Its loader upgrades older versions such as this. */
#include "base/clock.h"
#include "base/sorted.h"
#include "formats/firefox/tables.h"
#include "formats/format.h"

enum { PROCESSED_VERSION = 49, GECKO_VERSION = 24 };

struct entry {
	uint64_t thread, time;
	const struct profile_sample *sample;
};

struct export
{
	const struct profile *profile;
	const struct profile_event *event;
	struct groups lines;
	struct call_tree tree;
	struct json json;
	VEC(struct entry) entries; /* by thread, then time */
	bool has_times, has_cpu_time;
	double interval; /* milliseconds */
	/* The profiler tells processes apart by their ids alone, and threads too. */
	struct interner owners;
	struct map suffixes, uses;
};

static double milliseconds(uint64_t nanoseconds)
{
	return nanoseconds == UNKNOWN ? 0 : (double)nanoseconds / NS_PER_MS;
}

static void list_samples(struct export *export, uint32_t event)
{
	export->has_times = true;
	vec_each (sample, &export->profile->samples) {
		if (!profile_event_includes(export->profile, event, sample->event))
			continue;
		vec_push(&export->entries, {sample->thread, sample->time, sample});
		export->has_times &= sample->time != UNKNOWN;
	}
	vec_sort_by(&export->entries, time);
	vec_sort_by(&export->entries, thread);
}

/* In samples of average weight, which is what the profiler calls it. An exact cost is itself. */
static double weight_of(const struct export *export, const struct profile_sample *sample)
{
	const struct profile_event *event = export->event;
	if (event->exact || !event->total)
		return sample->weight;
	return sample->weight / ((double)event->total / event->samples);
}

static bool is_sampled_time(const struct profile *profile, const struct profile_event *event)
{
	const char *unit = profile_text(profile, event->unit);
	return event->samples && event->total && unit && equal(unit, "nanoseconds");
}

/* Without this, the timeline shows a thread as busy from each sample to the next. */
static uint64_t cpu_ns_of(const struct export *export, const struct profile_sample *sample)
{
	const char *event =
	        profile_text(export->profile, export->profile->events.at[sample->event].name);
	return starts_with(event, "off") ? 0 : sample->weight;
}

static void put_empty_array(struct json *json, const char *key)
{
	json_begin_array(json, key);
	json_end_array(json);
}

static void put_categories(struct json *json)
{
	static const char *const categories[CATEGORY_COUNT][2] = {
	        [CATEGORY_OTHER] = {"Other", "grey"},
	        [CATEGORY_USER] = {"User", "yellow"},
	        [CATEGORY_KERNEL] = {"Kernel", "orange"},
	};
	json_begin_array(json, "categories");
	for (size_t i = 0; i < CATEGORY_COUNT; i++) {
		json_begin_object(json, NULL);
		json_string(json, "name", categories[i][0]);
		json_string(json, "color", categories[i][1]);
		json_begin_array(json, "subcategories");
		json_string(json, NULL, "Other");
		json_end_array(json);
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_fact(struct json *json, const char *label, const char *value)
{
	json_begin_object(json, NULL);
	json_string(json, "label", label);
	json_string(json, "format", "string");
	json_string(json, "value", value);
	json_end_object(json);
}

static void put_facts(struct export *export)
{
	struct json *json = &export->json;
	json_begin_array(json, "extra");
	json_begin_object(json, NULL);
	json_string(json, "label", "truprof");
	json_begin_array(json, "entries");
	put_fact(json, "Event", profile_text(export->profile, export->event->name));
	vec_each (note, &export->profile->notes)
		put_fact(json, "Note", profile_text(export->profile, *note));
	json_end_array(json);
	json_end_object(json);
	json_end_array(json);
}

static void put_meta(struct export *export)
{
	const struct profile *profile = export->profile;
	struct json *json = &export->json;
	const char *program =
	        profile->command.count ? profile_text(profile, profile->command.at[0]) : NULL;
	AUTO(free)
	char *title = mem_printf("%s%s", program ? path_name(program) : "truprof",
	                         export->has_times ? "" : " (the source has no timeline)");
	json_begin_object(json, "meta");
	json_uint(json, "version", GECKO_VERSION);
	json_uint(json, "preprocessedProfileVersion", PROCESSED_VERSION);
	json_string(json, "product", title);
	json_double(json, "interval", export->interval);
	json_uint(json, "startTime", milliseconds(profile->run.start_ns));
	json_uint(json, "processType", 0);
	json_uint(json, "stackwalk", 1);
	json_bool(json, "symbolicated", true);
	json_bool(json, "symbolicationNotSupported", true);
	json_bool(json, "usesOnlyOneStackType", true);
	json_bool(json, "sourceCodeIsNotOnSearchfox", true);
	if (export->has_cpu_time) {
		json_begin_object(json, "sampleUnits");
		json_string(json, "time", "ms");
		json_string(json, "eventDelay", "ms");
		json_string(json, "threadCPUDelta", "ns");
		json_end_object(json);
	}
	put_categories(json);
	put_empty_array(json, "markerSchema");
	put_facts(export);
	json_end_object(json);
}

static void put_libraries(struct export *export)
{
	const struct profile *profile = export->profile;
	struct json *json = &export->json;
	json_begin_array(json, "libs");
	vec_each (binary, &profile->binaries) {
		const char *name = firefox_library_name(profile, binary - profile->binaries.at);
		const char *path = binary->path == NO_ID ? "" : profile_text(profile, binary->path);
		json_begin_object(json, NULL);
		json_string(json, "name", name);
		json_string(json, "debugName", name);
		json_string(json, "path", path);
		json_string(json, "debugPath", path);
		json_string(json, "codeId", profile_text(profile, binary->build_id));
		json_string(json, "breakpadId", "");
		json_string(json, "arch", "");
		json_end_object(json);
	}
	json_end_array(json);
}

static void put_samples(struct export *export, struct firefox_tables *tables,
                        const struct entry *first, const struct entry *end)
{
	struct json *json = &export->json;
	json_begin_object(json, "samples");
	json_uint(json, "length", end - first);
	json_string(json, "weightType", "samples");
	json_begin_array(json, "stack");
	for (const struct entry *entry = first; entry < end; entry++)
		json_uint(json, NULL,
		          firefox_tables_stack(
		                  tables, export->tree.node_of_stack.at[entry->sample->stack]));
	json_end_array(json);
	json_begin_array(json, "weight");
	for (const struct entry *entry = first; entry < end; entry++)
		json_double(json, NULL, weight_of(export, entry->sample));
	json_end_array(json);
	json_begin_array(json, "time");
	for (const struct entry *entry = first; entry < end; entry++)
		json_double(json, NULL,
		            export->has_times ? milliseconds(entry->time)
		                              : (entry - first) * export->interval);
	json_end_array(json);
	if (export->has_cpu_time) {
		json_begin_array(json, "threadCPUDelta");
		for (const struct entry *entry = first; entry < end; entry++)
			json_uint(json, NULL, cpu_ns_of(export, entry->sample));
		json_end_array(json);
	}
	json_end_object(json);
}

/* Writes an id as text. It has a suffix if it has been used before, by another `owner`. */
static void put_id(struct export *export, const char *key, uint32_t id, uint64_t owner)
{
	uint32_t *suffix = map_slot(&export->suffixes, owner);
	if (*suffix == NO_ID)
		*suffix = ++*map_slot(&export->uses, pair_key(*key, id));
	AUTO(free) char *text = mem_printf(*suffix ? "%u.%u" : "%u", id == NO_ID ? 0 : id, *suffix);
	json_string(&export->json, key, text);
}

static void put_thread(struct export *export, const struct entry *first, const struct entry *end)
{
	struct json *json = &export->json;
	struct group group = {.thread = first->thread};
	struct profile_thread thread = group_thread(&export->lines, &group);
	const char *name = profile_text(export->profile, thread.name);
	const char *process = profile_text(export->profile, thread.process_name);
	json_begin_object(json, NULL);
	json_string(json, "name", name ? name : "thread");
	json_string(json, "processName", process ? process : "process");
	put_id(export, "pid", thread.pid,
	       intern_printf(&export->owners, "%u %u %u", thread.run, thread.pid,
	                     thread.process_name));
	put_id(export, "tid", thread.tid, intern_printf(&export->owners, "%u", group.thread));
	json_bool(json, "isMainThread", thread.pid == thread.tid);
	json_string(json, "processType", "default");
	json_uint(json, "processStartupTime", 0);
	json_null(json, "processShutdownTime");
	json_uint(json, "registerTime", 0);
	json_null(json, "unregisterTime");
	put_empty_array(json, "pausedRanges");
	AUTO(firefox_tables_deinit) struct firefox_tables tables = {&export->lines, &export->tree};
	put_samples(export, &tables, first, end);
	firefox_tables_put(&tables, json);
	json_end_object(json);
}

static void put_threads(struct export *export)
{
	json_begin_array(&export->json, "threads");
	const struct entry *first = export->entries.at;
	vec_each (entry, &export->entries) {
		if (entry < vec_last(&export->entries) && entry[1].thread == first->thread)
			continue;
		put_thread(export, first, entry + 1);
		first = entry + 1;
	}
	json_end_array(&export->json);
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	if (options->event == NO_ID)
		return error_new("this profile has only call counts, which the Firefox Profiler "
		                 "cannot show");
	struct export export = {profile, &profile->events.at[options->event], .json = {.out = out}};
	groups_init(&export.lines, profile,
	            (struct view){options->event, BY_LINE, options->no_inline});
	call_tree_init(&export.tree, &export.lines);
	list_samples(&export, options->event);
	export.has_cpu_time = export.has_times && is_sampled_time(profile, export.event);
	export.interval =
	        export.has_cpu_time ? milliseconds(export.event->total) / export.event->samples : 1;

	json_begin_object(&export.json, NULL);
	put_meta(&export);
	put_libraries(&export);
	put_empty_array(&export.json, "pages");
	put_threads(&export);
	json_end_object(&export.json);
	json_end_line(&export.json);

	call_tree_deinit(&export.tree);
	groups_deinit(&export.lines);
	vec_deinit(&export.entries);
	interner_deinit(&export.owners);
	map_deinit(&export.suffixes);
	map_deinit(&export.uses);
	return NULL;
}

const struct writer write_firefox = {.name = "firefox", .needs_times = true, .write = write_file};
