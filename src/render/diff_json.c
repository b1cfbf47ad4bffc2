#include "render/diff_report.h"
#include "render/report_json.h"

static const char *const side_keys[] = {"old", "new"};

static void json_change(struct json *json, const char *key, const struct change *change)
{
	if (isnan(change_size(change))) {
		json_null(json, key);
		return;
	}
	json_begin_object(json, key);
	for (enum side side = OLD; side < SIDES; side++)
		json_double(json, side_keys[side], change->value[side]);
	json_double(json, "change", change_size(change));
	json_double(json, "noise", change->noise);
	json_bool(json, "significant", change->real);
	json_end_object(json);
}

static void json_row(struct json *json, const struct diff_row *row)
{
	json_begin_object(json, NULL);
	json_string(json, "name", row->name);
	json_string(json, "binary", row->binary);
	json_string(json, "only_in",
	            !row->present[OLD]   ? "new"
	            : !row->present[NEW] ? "old"
	                                 : NULL);
	json_change(json, "self", &row->self);
	json_change(json, "total", &row->total);
	json_begin_object(json, "calls");
	for (enum side side = OLD; side < SIDES; side++)
		json_uint(json, side_keys[side], row->calls[side]);
	json_end_object(json);
	json_end_object(json);
}

void diff_json(FILE *out, const struct diff *diff)
{
	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	for (enum side side = OLD; side < SIDES; side++) {
		const struct groups *groups = &diff_table(diff, side)->groups;
		json_begin_object(&json, side_keys[side]);
		json_info_members(&json, groups->profile);
		json_string(&json, "event",
		            profile_event_name(groups->profile, groups->view.event));
		json_uint(&json, "runs", diff->run_count[side]);
		json_end_object(&json);
	}
	bool changed = diff->whole.real;
	vec_each (row, &diff->rows)
		changed |= row->self.real || row->total.real || diff_calls_differ(row);
	json_string(&json, "compared", diff->by_shares ? "shares" : "amounts");
	json_bool(&json, "changed", changed);
	json_change(&json, "total", &diff->whole);
	json_begin_array(&json, "functions");
	vec_each (id, &diff->order)
		json_row(&json, &diff->rows.at[*id]);
	json_end_array(&json);
	json_end_object(&json);
	json_end_line(&json);
}
