/* The files of callgrind and cachegrind, and of the other tools that write for KCachegrind. */
#include "formats/callgrind/names.h"
#include "formats/imported.h"

/* What is known of a function's calls. */
enum { IS_CALLED = 1, HAS_UNCOUNTED_CALLS = 2 };

struct import {
	struct profile *profile;
	struct callgrind_names names;
	id_vec events;    /* the profile's for the parser's; NO_ID for one that is left out */
	bool wants_lines; /* and addresses, which make many times as many rows */
	bool has_counts, has_uncounted_calls;
	VEC(uint8_t) marks; /* by function */
};

static void import_deinit(struct import *import)
{
	callgrind_names_deinit(&import->names);
	vec_deinit(&import->events);
	vec_deinit(&import->marks);
}
DEFINE_DEINIT(import_deinit, struct import)

static bool is_call(const struct callgrind_entry *entry)
{
	return entry->callee.name != NO_ID;
}

static const char *unit_of(const char *event)
{
	if (ends_with(event, CALLGRIND_NANOSECONDS))
		return "nanoseconds";
	return equal(event, "Ir") ? "instructions" : "count";
}

static void add_events(struct import *import, const struct callgrind_parser *parser)
{
	struct profile *profile = import->profile;
	vec_grow(&import->events, parser->events.count, 0);
	for (size_t i = 0; i < parser->events.count; i++) {
		const char *name = interned(&parser->event_names, i);
		if (import->events.at[i] == NO_ID) {
			profile_note(profile, "%s is left out, as it has negative costs", name);
			continue;
		}
		import->events.at[i] = profile_add_event(profile, name, unit_of(name));
		vec_last(&profile->events)->exact = true;
	}
}

static struct error *survey_entry(struct import *import, const struct callgrind_parser *parser,
                                  const struct callgrind_entry *entry)
{
	vec_grow(&import->events, parser->events.count, 0);
	for (size_t i = 0; i < parser->filled_columns; i++) {
		uint32_t event = parser->columns.at[i];
		if (parser->events.at[event].cost >= 0)
			continue;
		if (event == 0)
			return lines_error(&parser->lines,
			                   "a cost is negative: " IMPORTED_DIFFERENCE);
		import->events.at[event] = NO_ID;
	}
	callgrind_names_survey(&import->names, entry->function);
	if (is_call(entry)) {
		callgrind_names_survey(&import->names, entry->callee);
		import->profile->run.callers_from = CALLERS_FROM_ARCS;
		import->has_uncounted_calls |= entry->calls == UNKNOWN;
		import->has_counts |= entry->calls && entry->calls != UNKNOWN;
	}
	return NULL;
}

static void mark(struct import *import, uint32_t function, uint8_t marks)
{
	vec_grow(&import->marks, import->profile->functions.count, 0);
	import->marks.at[function] |= marks;
}

/* Gives the arc, without its event and value. Its callee is NO_ID if that is not known. */
static struct profile_arc add_calls(struct import *import, const struct callgrind_entry *entry,
                                    uint32_t caller, uint32_t site)
{
	uint32_t callee = callgrind_names_function(&import->names, entry->callee, UNKNOWN);
	struct profile_arc arc = {caller, callee, site, NO_ID, entry->calls};
	if (callee == NO_ID || !callgrind_names_is_entry(&import->names, entry->callee, callee))
		return arc;
	mark(import, callee, entry->calls == UNKNOWN ? HAS_UNCOUNTED_CALLS : IS_CALLED);
	if (entry->calls && entry->calls != UNKNOWN)
		profile_add_arc(import->profile, arc);
	return arc;
}

static uint32_t thread_of(struct profile *profile, const struct callgrind_parser *parser)
{
	struct profile_thread row = {parser->pid ? parser->pid : NO_ID,
	                             parser->thread ? parser->thread : NO_ID, NO_ID, NO_ID, NO_ID};
	return parser->pid || parser->thread ? profile_thread(profile, row) : NO_ID;
}

static struct error *add_entry(struct import *import, const struct callgrind_parser *parser,
                               const struct callgrind_entry *entry)
{
	struct profile *profile = import->profile;
	uint32_t function =
	        callgrind_names_function(&import->names, entry->function, entry->address);
	struct profile_location row = {
	        callgrind_names_binary(&import->names, entry->function.object), NO_ID,
	        entry->address};
	if (function != NO_ID) {
		struct profile_frame frame = {function, entry->file, entry->line, NO_ID};
		if (!import->wants_lines) {
			frame.line = 0;
			row.address = UNKNOWN;
		}
		row.frame = profile_frame(profile, frame);
		if (function != callgrind_names_function(&import->names, entry->function, UNKNOWN))
			mark(import, function, HAS_UNCOUNTED_CALLS);
	}
	uint32_t location = profile_location(profile, row);

	struct profile_arc arc = {.callee = NO_ID};
	struct profile_sample sample = {.time = UNKNOWN, .thread = thread_of(profile, parser)};
	if (is_call(entry))
		arc = add_calls(import, entry, function, location);
	else
		sample.stack = profile_stack(profile, NO_ID, location);
	/* The cost of such a call is in that of the outermost call to its callee already. */
	bool is_recursive = entry->reenters || arc.callee == function;
	for (size_t i = 0; i < parser->filled_columns; i++) {
		arc.event = sample.event = import->events.at[parser->columns.at[i]];
		arc.value = sample.weight = parser->events.at[parser->columns.at[i]].cost;
		if (sample.event == NO_ID || !sample.weight)
			continue;
		if (!is_call(entry))
			profile_add_sample(profile, sample);
		else if (arc.callee != NO_ID && !is_recursive)
			profile_add_arc(profile, arc);
	}
	return NULL;
}

typedef struct error *entry_visitor(struct import *import, const struct callgrind_parser *parser,
                                    const struct callgrind_entry *entry);

static struct error *visit_entries(struct import *import, struct callgrind_parser *parser,
                                   entry_visitor *visit)
{
	for (;;) {
		struct callgrind_entry entry;
		bool found;
		TRY(callgrind_next(parser, &entry, &found));
		if (!found)
			return NULL;
		TRY(visit(import, parser, &entry));
	}
}

static void mark_counted(struct import *import)
{
	vec_grow(&import->marks, import->profile->functions.count, 0);
	for (size_t i = 0; import->has_counts && i < import->marks.count; i++)
		import->profile->functions.at[i].counted =
		        import->marks.at[i] == IS_CALLED ||
		        (!import->marks.at[i] && !import->has_uncounted_calls);
}

/* What the stated totals have beyond the lines belongs to no function. */
static void add_remainders(struct import *import, const struct callgrind_parser *parser)
{
	struct profile *profile = import->profile;
	for (size_t i = 0; i < parser->events.count; i++) {
		uint32_t event = import->events.at[i];
		uint64_t stated = parser->events.at[i].total;
		if (event == NO_ID || !stated || stated == profile->events.at[event].total)
			continue;
		uint64_t sum = profile->events.at[event].total;
		profile_note(profile,
		             "the file's costs do not add up to the totals that it states");
		if (stated < sum)
			continue;
		uint32_t stack = imported_stack(profile, NO_ID, &(id_vec){0});
		profile_add_sample(profile, (struct profile_sample){UNKNOWN, stated - sum, 0, event,
		                                                    NO_ID, stack});
	}
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(binaries_destroy) struct binaries *binaries = binaries_create(options, profile);
	AUTO(import_deinit)
	struct import import = {profile,
	                        {.profile = profile, .binaries = binaries},
	                        .wants_lines = options->detail == DETAIL_LINES};
	AUTO(callgrind_parser_deinit) struct callgrind_parser parser;
	profile->run.callers_from = CALLERS_UNKNOWN;

	callgrind_parser_init(&parser, lines_through(file, options->is_mapped), profile);
	TRY(visit_entries(&import, &parser, survey_entry));
	if (!parser.events.count)
		return error_new("its 'events:' line names no event");
	add_events(&import, &parser);
	callgrind_names_find_binaries(&import.names, options->modified_ns);
	callgrind_parser_deinit(&parser);

	callgrind_parser_init(&parser, lines_through(file, options->is_mapped), profile);
	TRY(visit_entries(&import, &parser, add_entry));
	mark_counted(&import);
	add_remainders(&import, &parser);
	if (parser.is_cut || parser.lacks_totals)
		imported_cut_at(profile, "line", parser.lines.number);
	binaries_add_notes(binaries);
	return NULL;
}

static bool recognises(struct bytes file)
{
	AUTO(lines_deinit) struct lines lines = lines_at_start(file);
	for (char *line; (line = lines_next_data(&lines));) {
		line = skip_blanks(line);
		if (starts_with(line, "events:"))
			return true;
		if (line[strspn(line, "abcdefghijklmnopqrstuvwxyz_")] != ':')
			break;
	}
	return false;
}

const struct reader read_callgrind = {"callgrind", READER_BY_SHAPE, recognises, read_file};
