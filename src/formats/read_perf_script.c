/* The text of `perf script`: for each sample a heading, then its frames from the innermost. */
#include "base/lines.h"
#include "base/map.h"
#include "formats/format.h"
#include "formats/imported.h"
#include "formats/perf/script_line.h"

struct script {
	struct profile *profile;
	struct lines lines;
	struct interner event_names; /* its ids are the profile's */
	struct map process_names;    /* by pid, that of the main thread */
	uint64_t first_time;
	bool has_stacks, names_binaries;

	/* Most lines of frames come again and again. */
	struct interner frame_lines;
	id_vec frame_locations;

	bool in_sample;
	struct profile_sample sample;
	uint32_t own_location; /* from the heading, or NO_ID */
	id_vec locations;
	id_vec inlined; /* the symbols of frames that wait for the one that they are inlined into */
	uint64_t inlined_address;
};

static void script_deinit(struct script *script)
{
	lines_deinit(&script->lines);
	interner_deinit(&script->event_names);
	map_deinit(&script->process_names);
	interner_deinit(&script->frame_lines);
	vec_deinit(&script->frame_locations);
	vec_deinit(&script->locations);
	vec_deinit(&script->inlined);
}
DEFINE_DEINIT(script_deinit, struct script)

static uint32_t add_location(struct script *script, const struct script_frame *frame)
{
	struct profile *profile = script->profile;
	uint32_t binary =
	        frame->binary ? profile_binary_named(profile, frame->binary, NULL) : NO_ID;
	uint32_t location = imported_location(profile, binary, frame->symbol);
	script->names_binaries |= frame->binary != NULL;
	if (!script->inlined.count)
		return location;

	struct profile_location row = profile->locations.at[location];
	while (script->inlined.count) {
		uint32_t symbol = script->inlined.at[--script->inlined.count];
		struct profile_function function =
		        imported_function(profile, binary, profile_text(profile, symbol));
		function.inlined = row.frame != NO_ID;
		struct profile_frame inner = {profile_function(profile, function), NO_ID, 0,
		                              row.frame};
		row.frame = profile_frame(profile, inner);
	}
	return profile_location(profile, row);
}

/* perf calls a function inlined whenever DWARF and the symbol table spell it differently. */
static void end_inlined(struct script *script)
{
	if (script->inlined.count)
		vec_push(&script->locations, add_location(script, &(struct script_frame){0}));
}

/* With `-F +srcline`, the mark follows the source line below the frame. */
static bool is_marked_inlined_below(const struct script *script)
{
	AUTO(lines_deinit) struct lines ahead = script->lines;
	ahead.text = (struct buffer){0};
	const char *line = lines_next(&ahead);
	return line && starts_with(line, "  ") && ends_with(line, " (inlined)") &&
	       !strstr(line, "+0x");
}

static bool add_frame(struct script *script, char *line)
{
	uint32_t id = intern(&script->frame_lines, line);
	vec_grow(&script->frame_locations, (size_t)id + 1, 0xff);
	uint32_t *known = &script->frame_locations.at[id];
	if (*known != NO_ID && !script->inlined.count) {
		vec_push(&script->locations, *known);
		return true;
	}

	bool whole = !script->lines.unterminated || !script->names_binaries || ends_with(line, ")");
	struct script_frame frame;
	if (!whole || !script_parse_frame(line, &frame))
		return false;
	if (frame.address != script->inlined_address)
		end_inlined(script);
	if (frame.symbol && (frame.inlined || (!frame.binary && is_marked_inlined_below(script)))) {
		vec_push(&script->inlined, profile_string(script->profile, frame.symbol));
		script->inlined_address = frame.address;
		return true;
	}
	bool stands_alone = !script->inlined.count;
	vec_push(&script->locations, add_location(script, &frame));
	if (stands_alone)
		*known = *vec_last(&script->locations);
	return true;
}

static void end_sample(struct script *script, uint32_t root)
{
	end_inlined(script);
	if (script->in_sample) {
		script->has_stacks |= script->locations.count > 0;
		if (!script->locations.count && script->own_location != NO_ID)
			vec_push(&script->locations, script->own_location);
		script->sample.stack = imported_stack(script->profile, root, &script->locations);
		profile_add_sample(script->profile, script->sample);
	}
	script->in_sample = false;
	script->locations.count = 0;
}

static uint32_t event_for(struct script *script, const struct script_heading *heading)
{
	const char *name = heading->event ? heading->event : "samples";
	uint32_t event = intern(&script->event_names, name);
	if (event == script->profile->events.count)
		profile_add_event(script->profile, name,
		                  heading->period == UNKNOWN ? "samples"
		                                             : imported_perf_unit(name));
	return event;
}

static void begin_sample(struct script *script, const struct script_heading *heading)
{
	struct profile *profile = script->profile;
	end_sample(script, NO_ID);
	/* What --show-mmap-events and the like add. */
	if (strstr(heading->event ? heading->event : heading->rest, "PERF_RECORD_"))
		return;
	uint32_t name = profile_string(profile, heading->command);
	bool is_other_thread = heading->pid != NO_ID && heading->pid != heading->tid;
	struct profile_thread thread = {heading->pid, heading->tid, name,
	                                is_other_thread ? NO_ID : name, NO_ID};
	if (heading->pid != NO_ID && !is_other_thread)
		*map_slot(&script->process_names, heading->pid) = name;
	if (script->first_time == UNKNOWN)
		script->first_time = heading->time;
	script->sample = (struct profile_sample){
	        .time = heading->time == UNKNOWN
	                        ? UNKNOWN
	                        : heading->time - MIN(heading->time, script->first_time),
	        .weight = heading->period == UNKNOWN ? 1 : heading->period,
	        .count = 1,
	        .event = event_for(script, heading),
	        .thread = profile_thread(profile, thread),
	};
	struct script_frame frame;
	script->own_location = script_parse_frame(script_own_frame(heading->rest), &frame)
	                               ? add_location(script, &frame)
	                               : NO_ID;
	script->in_sample = true;
}

/* Below a frame, `-F +srcline` prints its place; below a stack come registers and instructions. */
static bool is_detail(const struct script *script, const char *line)
{
	return script->in_sample && *line == ' ' && strpbrk(line, ":[");
}

static bool is_message(const char *line)
{
	return starts_with(line, "[ perf record: ");
}

static bool read_line(struct script *script, char *line)
{
	struct script_heading heading;
	if (*line != '\t' && script_parse_heading(line, &heading)) {
		begin_sample(script, &heading);
		return true;
	}
	if (scan_prefix(&line, "# cmdline : "))
		imported_command(script->profile, line);
	else if (*line && *line != '#' && !is_message(line))
		return (script->in_sample && add_frame(script, line)) || is_detail(script, line);
	return true;
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(script_deinit)
	struct script script = {.profile = profile,
	                        .lines = lines_through(file, options->is_mapped),
	                        .first_time = UNKNOWN};
	for (char *line; (line = lines_next(&script.lines));) {
		if (read_line(&script, line))
			continue;
		if (!script.lines.unterminated)
			return lines_error(&script.lines, "this is neither a sample nor a frame");
		imported_cut_at(profile, "line", script.lines.number);
		end_sample(&script, is_blank(*line) ? profile_cut_stack(profile) : NO_ID);
	}
	end_sample(&script, NO_ID);
	vec_each (thread, &profile->threads)
		if (thread->process_name == NO_ID)
			thread->process_name = map_get(&script.process_names, thread->pid);
	if (!script.has_stacks)
		profile->run.callers_from = CALLERS_UNKNOWN;
	return NULL;
}

static bool recognises(struct bytes file)
{
	AUTO(lines_deinit) struct lines lines = lines_at_start(file);
	char *line = lines_next_data(&lines);
	while (line && is_message(line))
		line = lines_next_data(&lines);
	struct script_heading heading;
	/* Only a stack that is folded has a semicolon this early. */
	return line && script_parse_heading(line, &heading) &&
	       (heading.tid != NO_ID || heading.event) &&
	       !(heading.command && strchr(heading.command, ';'));
}

const struct reader read_perf_script = {"perf-script", READER_BY_SHAPE, recognises, read_file};
