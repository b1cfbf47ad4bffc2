/* pprof's profile.proto. */
#include "base/limits.h"
#include "formats/imported.h"
#include "formats/pprof/tables.h"
#include "profile/limits.h"

/* What a column of values is, if it is no event. */
#define COLUMN_OF_COUNTS (NO_ID - 1)
#define COLUMN_OF_CALLS (NO_ID - 2)

enum { COMMENT_LIMIT = 100 };

struct value_type {
	const char *name, *unit;
};

struct import {
	struct pprof_tables tables;
	struct profile *profile;
	id_vec columns;
	size_t count_column; /* or SIZE_MAX */
	/* Of the latest sample. */
	u64_vec location_ids, values;
	id_vec locations;
};

static void import_deinit(struct import *import)
{
	pprof_tables_deinit(&import->tables);
	vec_deinit(&import->columns);
	vec_deinit(&import->location_ids);
	vec_deinit(&import->values);
	vec_deinit(&import->locations);
}
DEFINE_DEINIT(import_deinit, struct import)

static struct value_type value_type_at(struct pprof_tables *tables, unsigned field, size_t i)
{
	struct proto_numbers numbers = {0};
	if (i < tables->messages[field].count)
		proto_read_numbers(tables->messages[field].at[i], &numbers);
	const char *name = pprof_string(tables, numbers.of[VALUE_TYPE]);
	const char *unit = pprof_string(tables, numbers.of[VALUE_UNIT]);
	return (struct value_type){name ? name : "", unit ? unit : "count"};
}

static struct error *refuse_other_kinds(const char *type)
{
	static const char *const kinds[][2] = {
	        {"alloc_", "heap"},         {"inuse_", "heap"},
	        {"space", "heap"},          {"contentions", "contention"},
	        {"goroutine", "goroutine"}, {"threadcreate", "thread"},
	};
	for (size_t i = 0; i < COUNT_OF(kinds); i++)
		if (starts_with(type, kinds[i][0]))
			return error_new("this is a pprof %s profile, not a CPU profile",
			                 kinds[i][1]);
	return NULL;
}

static void add_event(struct import *import, size_t column)
{
	struct pprof_tables *tables = &import->tables;
	struct value_type type = value_type_at(tables, PROFILE_SAMPLE_TYPE, column);
	bool is_samples = equal(type.name, "samples");
	uint32_t id =
	        profile_add_event(import->profile, type.name, is_samples ? "samples" : type.unit);
	struct profile_event *event = &import->profile->events.at[id];
	struct value_type period = value_type_at(tables, PROFILE_PERIOD_TYPE, 0);
	if (is_samples)
		event->period = 1;
	else if (equal(period.name, type.name) && equal(period.unit, type.unit) &&
	         tables->numbers.of[PROFILE_PERIOD])
		event->period = tables->numbers.of[PROFILE_PERIOD];
	event->exact = event->period == UNKNOWN && (id > 0 || import->count_column == SIZE_MAX);
	import->columns.at[column] = id;
}

/* The type that pprof would show comes first, and "samples" counts the samples of that one. */
static struct error *add_events(struct import *import)
{
	struct pprof_tables *tables = &import->tables;
	size_t count = tables->messages[PROFILE_SAMPLE_TYPE].count, shown = SIZE_MAX,
	       last = SIZE_MAX;
	const char *wanted = pprof_string(tables, tables->numbers.of[PROFILE_DEFAULT_SAMPLE_TYPE]);
	vec_grow(&import->columns, count, 0xff);
	for (size_t i = 0; i < count; i++) {
		struct value_type type = value_type_at(tables, PROFILE_SAMPLE_TYPE, i);
		TRY(refuse_other_kinds(type.name));
		if (equal(type.name, PPROF_CALLS))
			import->columns.at[i] = COLUMN_OF_CALLS;
		else if (equal(type.name, "samples") && import->count_column == SIZE_MAX)
			import->count_column = i;
		else if (wanted && equal(type.name, wanted))
			shown = i;
		else
			last = i;
	}
	shown = shown != SIZE_MAX ? shown : last != SIZE_MAX ? last : import->count_column;
	if (import->count_column != SIZE_MAX)
		import->columns.at[import->count_column] = COLUMN_OF_COUNTS;
	if (shown != SIZE_MAX)
		add_event(import, shown);
	for (size_t i = 0; i < count; i++)
		if (import->columns.at[i] == NO_ID)
			add_event(import, i);
	return NULL;
}

static void read_label(struct import *import, struct bytes message, struct profile_thread *thread)
{
	struct proto_numbers label;
	proto_read_numbers(message, &label);
	const char *key = pprof_string(&import->tables, label.of[LABEL_KEY]);
	const char *text = pprof_string(&import->tables, label.of[LABEL_STRING]);
	uint32_t number = text ? strtoul(text, NULL, 10) : label.of[LABEL_NUMBER];
	if (!key)
		return;
	if (equal(key, "pid"))
		thread->pid = number;
	else if (equal(key, "tid"))
		thread->tid = number;
	else if (equal(key, "thread") || equal(key, "thread_comm"))
		thread->name = profile_string(import->profile, text);
	else if (equal(key, "process") || equal(key, "comm"))
		thread->process_name = profile_string(import->profile, text);
	else if (equal(key, "run"))
		thread->run = profile_string(import->profile, text);
}

static struct error *parse_sample(struct import *import, struct bytes message, uint32_t *thread)
{
	static const struct profile_thread no_thread = {NO_ID, NO_ID, NO_ID, NO_ID, NO_ID};
	struct profile_thread row = no_thread;
	import->location_ids.count = import->values.count = import->locations.count = 0;
	struct cursor in = cursor_over(message, false);
	bool whole = true;
	for (struct proto_field field; proto_next(&in, &field);) {
		if (field.number == SAMPLE_LOCATION)
			whole &= proto_read_repeated(&field, &import->location_ids);
		else if (field.number == SAMPLE_VALUE)
			whole &= proto_read_repeated(&field, &import->values);
		else if (field.number == SAMPLE_LABEL)
			read_label(import, field.bytes, &row);
	}
	if (!whole || in.failed || import->values.count != import->columns.count)
		return pprof_damage(&import->tables, message, "a sample is damaged");
	vec_each (value, &import->values)
		if (*value > INT64_MAX)
			return error_new("a sample is negative: " IMPORTED_DIFFERENCE);
	TRY(profile_check_depth(import->location_ids.count));
	vec_each (id, &import->location_ids) {
		uint32_t location;
		TRY(pprof_location(&import->tables, message, *id, &location));
		vec_push(&import->locations, location);
	}
	*thread = memcmp(&row, &no_thread, sizeof(row)) ? profile_thread(import->profile, row)
	                                                : NO_ID;
	return NULL;
}

/* The machine-code function of the latest sample at a depth, or NO_ID. */
static uint32_t function_at(const struct import *import, size_t depth)
{
	if (depth >= import->locations.count)
		return NO_ID;
	uint32_t frame = import->profile->locations.at[import->locations.at[depth]].frame;
	return frame == NO_ID ? NO_ID : profile_machine_function(import->profile, frame);
}

static void add_calls(struct import *import, uint64_t calls)
{
	struct profile_arc arc = {function_at(import, 1), function_at(import, 0), NO_ID, NO_ID,
	                          calls};
	if (arc.callee == NO_ID)
		return;
	import->profile->functions.at[arc.callee].counted = true;
	profile_add_arc(import->profile, arc);
}

static uint32_t add_stack(struct import *import)
{
	struct profile *profile = import->profile;
	uint32_t outermost = function_at(import, import->locations.count - 1);
	bool is_cut =
	        outermost != NO_ID &&
	        equal(profile_text(profile, profile->functions.at[outermost].name), PPROF_CUT);
	id_vec locations = {import->locations.at, import->locations.count - is_cut};
	return imported_stack(profile, is_cut ? profile_cut_stack(profile) : NO_ID, &locations);
}

static uint64_t count_of(const struct import *import, uint32_t event, uint64_t weight)
{
	uint64_t period = import->profile->events.at[event].period;
	if (event == 0 && import->count_column != SIZE_MAX)
		return import->values.at[import->count_column];
	return period == UNKNOWN ? 0 : MAX((weight + period / 2) / period, 1);
}

static struct error *add_sample(struct import *import, struct bytes message)
{
	struct profile_sample sample = {.time = UNKNOWN, .stack = NO_ID};
	TRY(parse_sample(import, message, &sample.thread));
	for (size_t i = 0; i < import->columns.count; i++) {
		sample.event = import->columns.at[i];
		sample.weight = import->values.at[i];
		if (!sample.weight || sample.event == COLUMN_OF_COUNTS)
			continue;
		if (sample.event == COLUMN_OF_CALLS) {
			add_calls(import, sample.weight);
			continue;
		}
		if (sample.stack == NO_ID)
			sample.stack = add_stack(import);
		sample.count = count_of(import, sample.event, sample.weight);
		profile_add_sample(import->profile, sample);
	}
	return NULL;
}

static void add_comments(struct pprof_tables *tables)
{
	AUTO(vec_deinit) u64_vec comments = {0};
	struct cursor in = cursor_over(tables->file, false);
	for (struct proto_field field; proto_next(&in, &field);)
		if (field.number == PROFILE_COMMENT)
			proto_read_repeated(&field, &comments);
	for (size_t i = 0; i < MIN(comments.count, COMMENT_LIMIT); i++) {
		const char *comment = pprof_string(tables, comments.at[i]);
		if (comment && equal(comment, PPROF_NO_STACKS))
			tables->profile->run.callers_from = CALLERS_UNKNOWN;
		else if (comment)
			profile_note(tables->profile, "%s", comment);
	}
}

/* pprof's older formats for other things than CPU time, and the kind that each is. */
static const char *text_profile_type(struct bytes file)
{
	static const char *const starts[][2] = {
	        {"heap profile:", "inuse_space"},    {"--- heapz", "inuse_space"},
	        {"--- contention", "contentions"},   {"--- mutex", "contentions"},
	        {"goroutine profile:", "goroutine"}, {"--- threadz", "threadcreate"},
	};
	for (size_t i = 0; i < COUNT_OF(starts); i++)
		if (file_starts_with(file, starts[i][0]))
			return starts[i][1];
	return NULL;
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	if (text_profile_type(file))
		return refuse_other_kinds(text_profile_type(file));
	AUTO(import_deinit)
	struct import import = {
	        {.file = file, .profile = profile}, profile, .count_column = SIZE_MAX};
	struct pprof_tables *tables = &import.tables;
	TRY(pprof_tables_load(tables, options));
	TRY(add_events(&import));
	vec_each (message, &tables->messages[PROFILE_SAMPLE])
		TRY(add_sample(&import, *message));
	if (pprof_uses_too_much_text(tables))
		return error_new("with its names spelled out, it " UNPACKS_TOO_FAR,
		                 (uintmax_t)unpacked_limit(file.size) >> 20);
	if (tables->lacks_strings || !import.columns.count)
		return pprof_damage(tables, (struct bytes){file.at + file.size},
		                    "it ends without all of its strings");
	if (tables->is_cut)
		imported_cut_at(profile, "offset", tables->whole_size);

	const uint64_t *numbers = tables->numbers.of;
	profile->run.start_ns = numbers[PROFILE_TIME] ? numbers[PROFILE_TIME] : UNKNOWN;
	profile->run.duration_ns = numbers[PROFILE_DURATION] ? numbers[PROFILE_DURATION] : UNKNOWN;
	add_comments(tables);
	binaries_add_notes(tables->binaries);
	return NULL;
}

static bool is_value_type(const struct proto_field *field)
{
	if (field->number != PROFILE_SAMPLE_TYPE && field->number != PROFILE_PERIOD_TYPE)
		return false;
	struct cursor in = cursor_over(field->bytes, false);
	for (struct proto_field part; proto_next(&in, &part);)
		if (part.is_bytes || part.number > VALUE_UNIT)
			return false;
	return field->bytes.size && !in.failed;
}

/* The format has no magic number, and its fields come in any order. */
static bool recognises(struct bytes file)
{
	struct cursor in = cursor_over(file, false);
	for (struct proto_field field; proto_next(&in, &field) && field.number < FIELD_LIMIT;)
		if (is_value_type(&field))
			return true;
	return text_profile_type(file) != NULL;
}

const struct reader read_pprof = {"pprof", READER_BY_SHAPE, recognises, read_file};
