/* The callgrind format, for KCachegrind and callgrind_annotate. */
#include <ctype.h>
#include <inttypes.h>

#include "base/text.h"
#include "formats/callgrind/parser.h"
#include "formats/callgrind/rows.h"
#include "formats/format.h"

struct export
{
	const struct profile *profile;
	struct callgrind_rows rows;
	FILE *out;
	id_vec events;     /* in the order of the columns */
	string_vec titles; /* by group: its name, made distinct */
	struct interner names[NAME_KINDS];
	struct arena arena;
};

static uint32_t file_of(const struct export *export, uint32_t group)
{
	const struct profile_function *function = group_function(&export->rows.groups, group);
	return function ? function->file : NO_ID;
}

/* Readers know a function by its name and file alone. One that is not inlined keeps its name. */
static void choose_titles(struct export *export)
{
	const struct groups *groups = &export->rows.groups;
	AUTO(interner_deinit) struct interner names = {0};
	AUTO(map_deinit) struct map namesakes = {0};
	vec_grow(&export->titles, groups->all.count, 0);
	for (size_t i = 0; i < 2 * groups->all.count; i++) {
		uint32_t group = i < groups->all.count ? i : i - groups->all.count;
		const struct profile_function *function = group_function(groups, group);
		if ((function && function->inlined) != (i >= groups->all.count))
			continue;
		const char *name = groups->all.at[group].name;
		uint32_t *earlier = map_slot(
		        &namesakes, pair_key(intern(&names, name), file_of(export, group)));
		export->titles.at[group] =
		        ++*earlier ? arena_printf(&export->arena, "%s #%u", name, *earlier + 1)
		                   : name;
	}
}

static void put_name(struct export *export, const char *key, enum callgrind_name_kind kind,
                     const char *name)
{
	name = name && *name ? name : "???";
	struct interner *names = &export->names[kind];
	size_t known = names->strings.count;
	uint32_t id = intern(names, name);
	fprintf(export->out, "%s=(%" PRIu32 ")%s", key, id + 1, id < known ? "" : " ");
	text_put_printable(export->out, id < known ? "" : name);
	fputc('\n', export->out);
}

static void put_file(struct export *export, const char *key, uint32_t file)
{
	put_name(export, key, NAME_OF_FILE, profile_text(export->profile, file));
}

static void put_function(struct export *export, const char *const keys[3], uint32_t group)
{
	put_name(export, keys[0], NAME_OF_OBJECT, group_binary(&export->rows.groups, group));
	put_file(export, keys[1], file_of(export, group));
	put_name(export, keys[2], NAME_OF_FUNCTION, export->titles.at[group]);
}

/* The format has no way to leave a count out, and after a 0 callgrind_annotate misreads the cost.
 */
static void put_call(struct export *export, const struct callgrind_row *row)
{
	const struct profile_function *callee = group_function(&export->rows.groups, row->callee);
	put_function(export, (const char *[]){"cob", "cfi", "cfn"}, row->callee);
	if (row->calls == UNKNOWN)
		fputs(CALLGRIND_NOT_COUNTED "\n", export->out);
	fprintf(export->out, "calls=%" PRIu64 " %" PRIu32 "\n",
	        row->calls == UNKNOWN ? 1 : MAX(row->calls, 1), callee ? callee->line : 0);
}

static bool is_empty(const struct export *export, const struct callgrind_row *row)
{
	vec_each (event, &export->events)
		if (export->rows.costs.at[row->costs + *event])
			return false;
	return !row->calls;
}

static void put_rows(struct export *export)
{
	uint32_t function = NO_ID, file = NO_ID;
	vec_each (row, &export->rows.all) {
		if (is_empty(export, row))
			continue;
		if (row->function != function) {
			fputc('\n', export->out);
			put_function(export, (const char *[]){"ob", "fl", "fn"}, row->function);
			function = row->function;
			file = file_of(export, function);
		}
		uint32_t wanted = row->file != NO_ID ? row->file : file_of(export, function);
		if (wanted != file)
			put_file(export, "fi", file = wanted);
		if (row->callee != NO_ID)
			put_call(export, row);
		fprintf(export->out, "%" PRIu32, row->line);
		vec_each (event, &export->events)
			fprintf(export->out, " %" PRIu64,
			        export->rows.costs.at[row->costs + *event]);
		fputs(export->events.count ? "\n" : " 0\n", export->out);
	}
}

static void put_description(struct export *export, const char *kind, const char *text)
{
	fprintf(export->out, "desc: %s: ", kind);
	text_put_printable(export->out, text);
	fputc('\n', export->out);
}

static void put_descriptions(struct export *export)
{
	const struct profile *profile = export->profile;
	bool has_uncounted = false;
	vec_each (row, &export->rows.all)
		has_uncounted |= row->calls == UNKNOWN;
	if (has_uncounted)
		put_description(export, "Calls",
		                "a count of 1 means at least one, where calls were not counted");
	if (profile->run.callers_from == CALLERS_ESTIMATED)
		put_description(export, "Inclusive costs", "estimated from the numbers of calls");
	vec_each (note, &profile->notes)
		put_description(export, "Note", profile_text(profile, *note));
}

static void put_events(struct export *export)
{
	AUTO(interner_deinit) struct interner words = {0};
	fputs("events:", export->out);
	vec_each (id, &export->events) {
		const struct profile_event *event = &export->profile->events.at[*id];
		const char *unit = profile_text(export->profile, event->unit);
		AUTO(vec_deinit) struct buffer word = {0};
		buffer_add_string(&word, profile_text(export->profile, event->name));
		vec_each (byte, &word)
			*byte = isalnum(*byte) ? *byte : '_';
		size_t known = words.strings.count;
		if (!word.count || intern(&words, buffer_string(&word)) < known)
			buffer_printf(&word, "_%" PRIu32, *id);
		if (unit && equal(unit, "nanoseconds") &&
		    !ends_with(buffer_string(&word), CALLGRIND_NANOSECONDS))
			buffer_add_string(&word, CALLGRIND_NANOSECONDS);
		fprintf(export->out, " %s", buffer_string(&word));
	}
	fputs(export->events.count ? "\n" : " none\n", export->out);
}

static void put_totals(struct export *export, const char *key)
{
	fputs(key, export->out);
	vec_each (event, &export->events)
		fprintf(export->out, " %" PRIu64, export->profile->events.at[*event].total);
	fputs(export->events.count ? "\n" : " 0\n", export->out);
}

static void put_header(struct export *export)
{
	fputs("# callgrind format\nversion: 1\ncreator: truprof " TRUPROF_VERSION "\n",
	      export->out);
	vec_each (word, &export->profile->command) {
		fputs(word == export->profile->command.at ? "cmd: " : " ", export->out);
		text_put_printable(export->out, profile_text(export->profile, *word));
	}
	fputc('\n', export->out);
	put_descriptions(export);
	fputs("positions: line\n", export->out);
	put_events(export);
	put_totals(export, "summary:");
}

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	struct export export = {.profile = profile, .out = out};
	callgrind_rows_init(&export.rows, profile, options->no_inline);
	if (options->event != NO_ID)
		vec_push(&export.events, options->event);
	for (uint32_t event = 0; event < profile->events.count; event++)
		if (event != options->event)
			vec_push(&export.events, event);
	choose_titles(&export);
	put_header(&export);
	put_rows(&export);
	put_totals(&export, "\ntotals:");

	callgrind_rows_deinit(&export.rows);
	vec_deinit(&export.events);
	vec_deinit(&export.titles);
	for (size_t kind = 0; kind < NAME_KINDS; kind++)
		interner_deinit(&export.names[kind]);
	arena_deinit(&export.arena);
	return NULL;
}

const struct writer write_callgrind = {.name = "callgrind", .write = write_file};
