#include "analysis/arcs.h"
#include "analysis/find.h"
#include "formats/page/page.h"
#include "render/amounts.h"
#include "render/hue.h"
#include "render/overview.h"
#include "render/report_json.h"

/* Writes the text and empties it. */
static void json_text(struct json *json, const char *key, struct buffer *text)
{
	json_string(json, key, buffer_string(text));
	text->count = 0;
}

static void json_overview(struct json *json, const struct profile *profile)
{
	AUTO(vec_deinit) struct buffer text = {0};
	overview_command(&text, profile);
	if (!text.count)
		buffer_printf(&text, "%s profile", profile->format);
	json_text(json, "title", &text);
	overview_circumstances(&text, profile);
	json_text(json, "circumstances", &text);
	json_bool(json, "doubtful", overview_quality(&text, profile));
	json_text(json, "quality", &text);
	json_begin_array(json, "notes");
	vec_each (note, &profile->notes)
		json_string(json, NULL, profile_text(profile, *note));
	json_end_array(json);
}

/* Without stacks, the page cannot work out totals itself. */
static void json_totals(struct json *json, const struct profile *profile, uint32_t event)
{
	AUTO(table_deinit) struct table table;
	table_init(&table, profile, (struct view){event, BY_FUNCTION, false});
	json_begin_array(json, "totals");
	vec_each (row, &table.rows)
		json_uint(json, NULL, row->total.weight);
	json_end_array(json);
	json_begin_array(json, "bounded");
	vec_each (row, &table.rows)
		if (row->cycle && table.totals_from == CALLERS_FROM_ARCS)
			json_uint(json, NULL, row - table.rows.at);
	json_end_array(json);
	json_begin_array(json, "arcs");
	vec_each (arc, &table.arcs) {
		if (arc->total.weight == UNKNOWN || arc->total.weight == 0)
			continue;
		json_begin_array(json, NULL);
		json_id(json, NULL, arc->caller);
		json_id(json, NULL, arc->callee);
		json_uint(json, NULL, arc->total.weight);
		json_end_array(json);
	}
	json_end_array(json);
}

static void json_events(struct json *json, const struct profile *profile)
{
	json_begin_array(json, "events");
	for (size_t id = 0; id < profile->events.count; id++) {
		const struct profile_event *event = &profile->events.at[id];
		json_begin_object(json, NULL);
		json_string(json, "name", profile_text(profile, event->name));
		json_string(json, "unit", profile_text(profile, event->unit));
		json_double(json, "nanoseconds", profile_event_unit_ns(profile, id));
		json_bool(json, "exact", event->exact);
		json_uint(json, "parts", event->parts);
		if (profile->run.callers_from != CALLERS_FROM_STACKS)
			json_totals(json, profile, id);
		json_end_object(json);
	}
	json_end_array(json);
}

static void json_function(struct json *json, const struct groups *groups, uint32_t group,
                          uint64_t calls)
{
	const struct profile_function *function = group_function(groups, group);
	json_begin_object(json, NULL);
	json_group_members(json, groups, group);
	json_uint(json, "calls", calls);
	json_string(json, "file", function ? profile_text(groups->profile, function->file) : NULL);
	json_uint(json, "line", function ? function->line : 0);
	json_id(json, "hue", hue_of_group(groups, group));
	json_end_object(json);
}

static void json_functions(struct json *json, const struct page *page)
{
	const struct table *table = &page->table;
	json_begin_array(json, "functions");
	for (size_t group = 0; group < table->rows.count; group++)
		json_function(json, &table->groups, group, table->rows.at[group].calls);
	json_end_array(json);
}

static void json_calls(struct json *json, const struct groups *groups)
{
	json_begin_array(json, "calls");
	vec_each (arc, &groups->profile->arcs) {
		if (arc->event != NO_ID)
			continue;
		json_begin_array(json, NULL);
		json_id(json, NULL, arc->caller);
		json_id(json, NULL, arc->callee);
		json_uint(json, NULL, arc->value);
		json_id(json, NULL, arc_caller(groups, arc));
		json_end_array(json);
	}
	json_end_array(json);
}

static void json_threads(struct json *json, const struct profile *profile)
{
	static const struct profile_thread none = {NO_ID, NO_ID, NO_ID, NO_ID, NO_ID};
	json_begin_array(json, "threads");
	for (size_t id = 0; id <= profile->threads.count; id++) {
		const struct profile_thread *thread =
		        id < profile->threads.count ? &profile->threads.at[id] : &none;
		json_begin_object(json, NULL);
		json_id(json, "tid", thread->tid);
		json_string(json, "name", profile_text(profile, thread->name));
		json_string(json, "process", profile_text(profile, thread->process_name));
		json_string(json, "run", profile_text(profile, thread->run));
		json_end_object(json);
	}
	json_end_array(json);
}

void page_write_tables(const struct page *page, FILE *out)
{
	static const char *const callers[] = {"stacks", "arcs", "estimated", "unknown"};
	const struct profile *profile = page->profile;
	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	json_overview(&json, profile);
	json_events(&json, profile);
	json_uint(&json, "event", page->options->event == NO_ID ? 0 : page->options->event);
	json_bool(&json, "inline", !page->options->no_inline && !page->table.groups.view.no_inline);
	json_string(&json, "callers", callers[page->table.totals_from]);
	json_bool(&json, "timed", page->timed);
	json_bool(&json, "source", page->options->source);
	json_functions(&json, page);
	json_calls(&json, &page->table.groups);
	json_threads(&json, profile);
	json_begin_array(&json, "files");
	vec_each (file, &page->files.entries)
		json_string(&json, NULL, profile_text(profile, file->key));
	json_end_array(&json);
	page_json_comparison(&json, page);
	json_end_object(&json);
	json_end_line(&json);
}
