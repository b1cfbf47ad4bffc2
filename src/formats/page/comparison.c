#include "formats/page/page.h"
#include "render/diff_report.h"
#include "render/overview.h"

/* For each of the diff's rows, the costliest of the page's own functions in it, or NO_ID. */
static void find_counterparts(const struct page *page, id_vec *ret)
{
	const struct diff *diff = page->options->diff;
	vec_grow(ret, diff->rows.count, 0xff);
	vec_each (run, &diff->runs) {
		const struct groups *groups = &run->table.groups;
		if (groups->profile != page->profile || groups->view.by != BY_FUNCTION)
			continue;
		for (size_t rank = page->table.order.count; rank-- > 0;) {
			uint32_t group = page->table.order.at[rank];
			ret->at[run->row_of_group.at[group]] = group;
		}
	}
}

static void json_change(struct json *json, const char *key, const struct change *change)
{
	if (isnan(change_size(change))) {
		json_null(json, key);
		return;
	}
	json_begin_object(json, key);
	json_double(json, "old", change->value[OLD]);
	json_double(json, "new", change->value[NEW]);
	json_double(json, "noise", change->noise);
	json_bool(json, "real", change->real);
	json_end_object(json);
}

static void json_calls(struct json *json, const struct diff_row *row)
{
	struct change calls = {.real = diff_calls_differ(row)};
	for (enum side side = OLD; side < SIDES; side++)
		calls.value[side] = row->calls[side] == UNKNOWN ? NAN : (double)row->calls[side];
	json_change(json, "calls", &calls);
}

static void json_rows(struct json *json, const struct page *page)
{
	const struct diff *diff = page->options->diff;
	AUTO(vec_deinit) id_vec counterparts = {0};
	find_counterparts(page, &counterparts);
	json_begin_array(json, "rows");
	vec_each (row, &diff->rows) {
		json_begin_object(json, NULL);
		json_string(json, "name", row->name);
		json_string(json, "binary", row->binary);
		json_id(json, "counterpart", counterparts.at[row - diff->rows.at]);
		json_change(json, "self", &row->self);
		json_change(json, "total", &row->total);
		json_calls(json, row);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "order");
	vec_each (row, &diff->order)
		json_uint(json, NULL, *row);
	json_end_array(json);
}

void page_json_comparison(struct json *json, const struct page *page)
{
	const struct diff *diff = page->options->diff;
	if (!diff) {
		json_null(json, "comparison");
		return;
	}
	AUTO(vec_deinit) struct buffer summary = {0}, quality = {0};
	diff_summary(&summary, diff);
	overview_quality(&quality, diff_table(diff, OLD)->groups.profile);
	json_begin_object(json, "comparison");
	json_string(json, "summary", buffer_string(&summary));
	json_string(json, "oldQuality", buffer_string(&quality));
	json_bool(json, "byShares", diff->by_shares);
	json_begin_array(json, "scale");
	json_double(json, NULL, page->changes.scale[OLD]);
	json_double(json, NULL, page->changes.scale[NEW]);
	json_end_array(json);
	json_rows(json, page);
	json_end_object(json);
}
