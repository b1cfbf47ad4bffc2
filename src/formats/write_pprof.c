/* pprof's profile.proto, gzipped. A row's id in the file is its id in the profile plus one. */
#include <libdeflate.h>

#include "base/map.h"
#include "base/text.h"
#include "formats/format.h"
#include "formats/pprof/protobuf.h"

enum { COMPRESSION_LEVEL = 3 };

struct export
{
	const struct profile *profile;
	const struct write_options *options;
	struct buffer file, message, part;
	struct interner strings;
	bool has_counts, has_calls;
	struct map functions;      /* their ids, by function and file */
	struct map call_locations; /* the functions that have one */
};

static uint64_t string(struct export *export, const char *text)
{
	return intern(&export->strings, text ? text : "");
}

static uint64_t profile_string_id(struct export *export, uint32_t id)
{
	return string(export, profile_text(export->profile, id));
}

static uint64_t file_id(uint32_t id)
{
	return id == NO_ID ? 0 : (uint64_t)id + 1;
}

static uint64_t or_zero(uint64_t value)
{
	return value == UNKNOWN ? 0 : value;
}

static void add_value_type(struct export *export, unsigned field, const char *type,
                           const char *unit)
{
	proto_add_number(&export->message, VALUE_TYPE, string(export, type));
	proto_add_number(&export->message, VALUE_UNIT, string(export, unit));
	proto_add_part(&export->file, field, &export->message);
}

static void add_event_type(struct export *export, unsigned field, const struct profile_event *event)
{
	const char *unit = profile_text(export->profile, event->unit);
	add_value_type(export, field, profile_text(export->profile, event->name),
	               !unit || equal(unit, "samples") || equal(unit, "instructions") ? "count"
	                                                                              : unit);
}

static void add_types(struct export *export)
{
	const struct profile *profile = export->profile;
	if (export->has_counts)
		add_value_type(export, PROFILE_SAMPLE_TYPE, "samples", "count");
	vec_each (event, &profile->events)
		add_event_type(export, PROFILE_SAMPLE_TYPE, event);
	if (export->has_calls)
		add_value_type(export, PROFILE_SAMPLE_TYPE, PPROF_CALLS, "count");
	if (!profile->events.count)
		return;
	const struct profile_event *shown = &profile->events.at[export->options->event];
	add_event_type(export, PROFILE_PERIOD_TYPE, shown);
	proto_add_number(&export->file, PROFILE_PERIOD, or_zero(shown->period));
	proto_add_number(&export->file, PROFILE_DEFAULT_SAMPLE_TYPE,
	                 profile_string_id(export, shown->name));
}

static void add_label(struct export *export, const char *key, const char *text)
{
	if (!text)
		return;
	proto_add_number(&export->part, LABEL_KEY, string(export, key));
	proto_add_number(&export->part, LABEL_STRING, string(export, text));
	proto_add_part(&export->message, SAMPLE_LABEL, &export->part);
}

/* As text, since pprof would scale a number and take ranges of it. */
static void add_id_label(struct export *export, const char *key, uint32_t id)
{
	char text[16];
	snprintf(text, sizeof(text), "%u", id);
	add_label(export, key, id == NO_ID ? NULL : text);
}

static void add_values(struct export *export, const struct profile_sample *sample, uint64_t calls)
{
	const struct profile *profile = export->profile;
	if (export->has_counts)
		buffer_add_uleb(
		        &export->part,
		        profile_event_includes(profile, export->options->event, sample->event)
		                ? sample->count
		                : 0);
	for (size_t event = 0; event < profile->events.count; event++)
		buffer_add_uleb(&export->part, profile_event_includes(profile, event, sample->event)
		                                       ? MIN(sample->weight, INT64_MAX)
		                                       : 0);
	if (export->has_calls)
		buffer_add_uleb(&export->part, MIN(calls, INT64_MAX));
	proto_add_part(&export->message, SAMPLE_VALUE, &export->part);
}

/* Beyond the profile's locations come one for a cut, then one for each function that has calls. */
static uint64_t cut_location(const struct profile *profile)
{
	return profile->locations.count + 1;
}

static void add_sample(struct export *export, const struct profile_sample *sample)
{
	const struct profile *profile = export->profile;
	for (uint32_t id = sample->stack; id != NO_ID; id = profile->stacks.at[id].parent) {
		uint32_t location = profile->stacks.at[id].location;
		buffer_add_uleb(&export->part,
		                location == NO_ID ? cut_location(profile) : file_id(location));
	}
	proto_add_part(&export->message, SAMPLE_LOCATION, &export->part);
	add_values(export, sample, 0);
	if (sample->thread != NO_ID) {
		const struct profile_thread *thread = &profile->threads.at[sample->thread];
		add_label(export, "thread", profile_text(profile, thread->name));
		add_label(export, "process", profile_text(profile, thread->process_name));
		add_label(export, "run", profile_text(profile, thread->run));
		add_id_label(export, "tid", thread->tid);
		add_id_label(export, "pid", thread->pid);
	}
	proto_add_part(&export->file, PROFILE_SAMPLE, &export->message);
}

static void add_line(struct export *export, uint64_t function, uint32_t line)
{
	proto_add_number(&export->part, LINE_FUNCTION, function);
	proto_add_number(&export->part, LINE_NUMBER, line);
	proto_add_part(&export->message, LOCATION_LINE, &export->part);
}

/* pprof keeps the file with the function, so a function has a row for each file of its lines. */
static uint64_t function_id(struct export *export, uint32_t function, uint32_t file)
{
	uint32_t *id = map_slot(&export->functions, pair_key(function, file));
	if (*id == NO_ID)
		*id = export->functions.entries.count;
	return *id;
}

/* Its lines have been added already. */
static void end_location(struct export *export, uint64_t id, uint32_t binary, uint64_t address)
{
	proto_add_number(&export->message, ROW_ID, id);
	proto_add_number(&export->message, LOCATION_MAPPING, file_id(binary));
	proto_add_number(&export->message, LOCATION_ADDRESS, or_zero(address));
	proto_add_part(&export->file, PROFILE_LOCATION, &export->message);
}

static void add_locations(struct export *export)
{
	const struct profile *profile = export->profile;
	vec_each (location, &profile->locations) {
		for (uint32_t id = location->frame; id != NO_ID;
		     id = profile->frames.at[id].outer) {
			const struct profile_frame *frame = &profile->frames.at[id];
			uint32_t file = frame->file != NO_ID
			                        ? frame->file
			                        : profile->functions.at[frame->function].file;
			if (!export->options->no_inline || frame->outer == NO_ID)
				add_line(export, function_id(export, frame->function, file),
				         frame->line);
		}
		end_location(export, location - profile->locations.at + 1, location->binary,
		             location->address);
	}
	add_line(export, function_id(export, NO_ID, NO_ID), 0);
	end_location(export, cut_location(profile), NO_ID, UNKNOWN);
}

static uint64_t entry_location(struct export *export, uint32_t function)
{
	uint64_t id = cut_location(export->profile) + file_id(function);
	uint32_t *written = map_slot(&export->call_locations, function);
	if (*written == NO_ID) {
		const struct profile_function *row = &export->profile->functions.at[function];
		add_line(export, function_id(export, function, row->file), row->line);
		end_location(export, id, row->binary, row->address);
		*written = true;
	}
	return id;
}

static void add_calls(struct export *export, const struct profile_arc *arc)
{
	uint64_t callee = entry_location(export, arc->callee);
	uint64_t caller = arc->caller == NO_ID ? 0 : entry_location(export, arc->caller);
	buffer_add_uleb(&export->part, callee);
	if (caller)
		buffer_add_uleb(&export->part, caller);
	proto_add_part(&export->message, SAMPLE_LOCATION, &export->part);
	add_values(export, &(struct profile_sample){0}, arc->value);
	proto_add_part(&export->file, PROFILE_SAMPLE, &export->message);
}

static void add_functions(struct export *export)
{
	struct buffer *message = &export->message;
	vec_each (entry, &export->functions.entries) {
		uint32_t id = entry->key >> 32, file = entry->key;
		proto_add_number(message, ROW_ID, entry->value);
		if (id == NO_ID) {
			proto_add_number(message, FUNCTION_NAME, string(export, PPROF_CUT));
		} else {
			const struct profile_function *row = &export->profile->functions.at[id];
			proto_add_number(message, FUNCTION_NAME,
			                 profile_string_id(export, row->name));
			proto_add_number(message, FUNCTION_SYMBOL,
			                 profile_string_id(export, row->symbol));
			proto_add_number(message, FUNCTION_FILE, profile_string_id(export, file));
			proto_add_number(message, FUNCTION_LINE, file == row->file ? row->line : 0);
		}
		proto_add_part(&export->file, PROFILE_FUNCTION, message);
	}
}

/* pprof takes the first mapping for the program's. The profile does not say which that is. */
static size_t find_program(const struct profile *profile)
{
	for (size_t id = 0; id < profile->binaries.count; id++) {
		const char *path = profile_text(profile, profile->binaries.at[id].path);
		if (path && *path != '[' && !strstr(path_name(path), ".so"))
			return id;
	}
	return 0;
}

/* A mapping of everything tells pprof that addresses are link-time ones. */
static void add_mappings(struct export *export)
{
	const struct profile *profile = export->profile;
	struct buffer *message = &export->message;
	for (size_t i = 0, first = find_program(profile); i < profile->binaries.count; i++) {
		uint32_t id = (first + i) % profile->binaries.count;
		const struct profile_binary *binary = &profile->binaries.at[id];
		proto_add_number(message, ROW_ID, file_id(id));
		proto_add_number(message, MAPPING_LIMIT, UINT64_MAX);
		proto_add_number(message, MAPPING_FILE, profile_string_id(export, binary->path));
		proto_add_number(message, MAPPING_BUILD_ID,
		                 profile_string_id(export, binary->build_id));
		/* Or else pprof would name the code again, by its own rules. */
		for (unsigned has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_INLINES; has++)
			proto_add_number(message, has, true);
		proto_add_part(&export->file, PROFILE_MAPPING, message);
	}
}

static void add_run(struct export *export)
{
	const struct profile *profile = export->profile;
	proto_add_number(&export->file, PROFILE_TIME, or_zero(profile->run.start_ns));
	proto_add_number(&export->file, PROFILE_DURATION, or_zero(profile->run.duration_ns));
	vec_each (note, &profile->notes)
		proto_add_number(&export->file, PROFILE_COMMENT, profile_string_id(export, *note));
	if (profile->run.callers_from != CALLERS_FROM_STACKS)
		proto_add_number(&export->file, PROFILE_COMMENT, string(export, PPROF_NO_STACKS));
}

/* Strings of protocol buffers must be UTF-8, and pprof prints them to a terminal. */
static void add_strings(struct export *export)
{
	vec_each (text, &export->strings.strings) {
		text_add_printable(&export->message, *text);
		proto_add_part(&export->file, PROFILE_STRING, &export->message);
	}
}

static void put_gzipped(struct bytes bytes, FILE *out)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	if (!compressor)
		mem_exhausted();
	size_t room = libdeflate_gzip_compress_bound(compressor, bytes.size);
	AUTO(free) uint8_t *packed = mem_resize(NULL, room, 1);
	fwrite(packed, 1, libdeflate_gzip_compress(compressor, bytes.at, bytes.size, packed, room),
	       out);
	libdeflate_free_compressor(compressor);
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	struct export export = {profile, options};
	string(&export, "");
	export.has_counts = profile->events.count && !profile->events.at[options->event].exact;
	vec_each (event, &profile->events)
		export.has_counts &= !equal(profile_text(profile, event->name), "samples");
	vec_each (arc, &profile->arcs)
		export.has_calls |= arc->event == NO_ID;

	add_types(&export);
	add_mappings(&export);
	add_locations(&export);
	vec_each (sample, &profile->samples)
		add_sample(&export, sample);
	vec_each (arc, &profile->arcs)
		if (arc->event == NO_ID)
			add_calls(&export, arc);
	add_functions(&export);
	add_run(&export);
	add_strings(&export);
	put_gzipped(buffer_bytes(&export.file), out);

	vec_deinit(&export.file);
	vec_deinit(&export.message);
	vec_deinit(&export.part);
	interner_deinit(&export.strings);
	map_deinit(&export.functions);
	map_deinit(&export.call_locations);
	return NULL;
}

const struct writer write_pprof = {.name = "pprof", .write = write_file};
