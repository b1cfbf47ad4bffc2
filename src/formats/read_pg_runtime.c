/* The profile.tp that a program leaves when it runs with the -pg runtime. */
#include "formats/gmon/attribute.h"
#include "formats/gmon/calls.h"
#include "formats/gmon/runtime_objects.h"

struct reading {
	struct profile *profile;
	struct pg_header header;
	struct runtime_objects objects;
};

static bool recognises(struct bytes file)
{
	return file_starts_with(file, PG_MAGIC);
}

static uint32_t add_location(struct reading *reading, struct runtime_place place)
{
	if (place.program)
		return image_location_row(place.program, reading->profile, place.address);
	uint64_t address = place.binary == NO_ID ? UNKNOWN : place.address;
	return profile_location(reading->profile,
	                        (struct profile_location){place.binary, NO_ID, address});
}

static void add_sample(struct reading *reading, const struct pg_record *record, struct arc arc)
{
	struct profile *profile = reading->profile;
	uint32_t location = add_location(reading, runtime_objects_find(&reading->objects, record,
	                                                               arc.key.from, arc.key.tag));
	uint32_t name = runtime_objects_program_name(&reading->objects, record);
	uint64_t tick = reading->header.tick_ns;
	struct profile_sample sample = {
	        .time = UNKNOWN,
	        .weight = MIN(arc.count, UNKNOWN - 1),
	        .count = MAX(arc.count / tick + (arc.count % tick > tick / 2), 1),
	        .thread = profile_thread(profile, (struct profile_thread){record->pid, arc.key.to,
	                                                                  name, name, NO_ID}),
	        .stack = profile_stack(profile, NO_ID, location),
	};
	profile_add_sample(profile, sample);
}

static void add_calls(struct reading *reading, const struct pg_record *record, struct arc raw)
{
	struct profile *profile = reading->profile;
	struct runtime_objects *objects = &reading->objects;
	struct runtime_place from =
	        runtime_objects_find(objects, record, raw.key.from, raw.key.tag);
	struct runtime_place to =
	        runtime_objects_find(objects, record, raw.key.to & ~PG_RETIRED, raw.key.tag);
	uint32_t callee = to.program ? image_find(to.program, to.address) : NO_ID;
	struct call_origin origin = {NO_ID, UNKNOWN};
	if (from.program)
		origin = calls_origin(from.program, (struct range){from.address, from.address + 1},
		                      from.program == to.program ? callee : NO_ID);
	struct profile_arc arc = calls_arc(from.program, profile, origin);
	arc.callee = callee != NO_ID ? image_function_row(to.program, profile, callee)
	                             : gmon_unknown_function(profile, to.binary, to.address);
	arc.value = MIN(raw.count, UNKNOWN - 1);
	profile_add_arc(profile, arc);
	profile->functions.at[arc.callee].counted = !reading->header.incomplete;
}

static struct error *read_arcs(struct reading *reading, const struct pg_record *record,
                               struct cursor body)
{
	if (record->arcs > cursor_left(&body) / sizeof(struct arc))
		return error_new("a record has more arcs than room for them");
	cursor_seek(&body, body.size - record->arcs * sizeof(struct arc));
	for (struct arc arc; runtime_take(&body, &arc, sizeof(arc));)
		if (arc.count)
			(arc.key.to & PG_SAMPLE ? add_sample : add_calls)(reading, record, arc);
	return NULL;
}

static struct error *read_facts(struct reading *reading, const struct pg_record *record,
                                struct cursor body)
{
	if (record->kind == PG_OBJECT)
		return runtime_objects_add(&reading->objects, body);
	struct profile *profile = reading->profile;
	if (record->kind != PG_COMMAND || profile->command.count)
		return NULL;
	cursor_skip(&body, sizeof(*record));
	for (const char *word; *(word = cursor_string(&body));)
		vec_push(&profile->command, profile_string(profile, word));
	return NULL;
}

/** An object's record may follow the arcs that lie in it, so the arcs take a second pass. */
static struct error *read_records(struct reading *reading, struct cursor in, bool arcs)
{
	while (cursor_left(&in) >= sizeof(struct pg_record)) {
		struct pg_record record;
		memcpy(&record, in.start + in.position, sizeof(record));
		struct cursor body = cursor_part(&in, record.kind ? record.size : PG_ALIGNMENT);
		if (in.failed)
			reading->profile->run.unfinished = true;
		else if (record.kind && record.size < sizeof(record))
			return error_new("a record is shorter than its header");
		else if (arcs == (record.kind == PG_ARCS))
			TRY((arcs ? read_arcs : read_facts)(reading, &record, body));
	}
	return NULL;
}

static void describe_run(const struct pg_header *header, struct profile *profile)
{
	profile_add_event(profile, "cpu-clock", "nanoseconds");
	profile->events.at[0].period = header->tick_ns;
	profile->run.callers_from = CALLERS_ESTIMATED;
	profile->run.start_ns = header->start_ns;
	if (header->ended == header->processes)
		profile->run.unsampled_ns = header->unsampled_ns;
	if (header->incomplete)
		profile_note(
		        profile,
		        "some samples and calls are missing, so no count is given as exact: the "
		        "program lost access to this file, or ran out of room");
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	struct reading reading = {profile};
	struct cursor in = cursor_over(file, false);
	if (!runtime_take(&in, &reading.header, sizeof(reading.header)) || !reading.header.tick_ns)
		return error_new("its header is damaged");
	if (reading.header.version != PG_VERSION)
		return error_new("it is from another version of the -pg runtime");
	describe_run(&reading.header, profile);
	profile->run.unfinished = file.size < reading.header.size && !reading.header.incomplete;

	runtime_objects_init(&reading.objects, options, profile);
	struct error *error = read_records(&reading, in, false);
	if (!error)
		error = read_records(&reading, in, true);
	binaries_add_notes(reading.objects.binaries);
	runtime_objects_deinit(&reading.objects);
	return error;
}

const struct reader read_pg_runtime = {
        .name = "truprof-pg",
        .rank = READER_BY_MAGIC,
        .recognises = recognises,
        .read = read_file,
};
