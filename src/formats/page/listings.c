#include "analysis/listing.h"
#include "base/sorted.h"
#include "formats/page/page.h"

/* These keep the listings within about 2 MB. */
enum { MOST_FUNCTIONS = 400, MOST_ROWS = 30000 };

/* The page works out other costs from the stacks, for whatever is selected. */
static void json_counted(struct json *json, const struct page *page, struct listing_cost cost)
{
	if (cost.calls != UNKNOWN && cost.calls > 0)
		json_uint(json, "calls", cost.calls);
	if (page->table.totals_from == CALLERS_FROM_ARCS && cost.total != UNKNOWN && cost.total > 0)
		json_uint(json, "total", cost.total);
}

static void json_source(struct json *json, const struct page *page,
                        const struct listing_source *source)
{
	json_begin_object(json, NULL);
	json_string(json, "name", source->name);
	json_string(json, "file", source->file);
	json_bool(json, "inlined", source->inlined);
	json_begin_array(json, "lines");
	vec_each (line, &source->lines) {
		json_begin_object(json, NULL);
		json_uint(json, "number", line->number);
		if (line->text)
			json_string(json, "text", line->text);
		json_counted(json, page, line->cost);
		json_end_object(json);
	}
	json_end_array(json);
	json_end_object(json);
}

static void json_instruction(struct json *json, const struct page *page,
                             const struct listing *listing,
                             const struct listing_instruction *instruction)
{
	json_begin_object(json, NULL);
	json_address(json, "at", instruction->address);
	json_uint(json, "size", instruction->size);
	json_string(json, "text", instruction->text);
	if (instruction->target_name)
		json_string(json, "to", instruction->target_name);
	if (instruction->frame != NO_ID)
		json_uint(json, "frame", instruction->frame);
	if (instruction->loop != NO_ID)
		json_uint(json, "loops", listing->loops.at[instruction->loop].depth);
	json_counted(json, page, instruction->cost);
	json_end_object(json);
}

static void json_listing(struct json *json, const struct page *page, const struct listing *listing)
{
	json_begin_array(json, "sources");
	vec_each (source, &listing->sources)
		json_source(json, page, source);
	json_end_array(json);
	json_begin_array(json, "frames");
	vec_each (frame, &listing->frames) {
		json_begin_object(json, NULL);
		json_uint(json, "source", frame->source);
		json_uint(json, "line", frame->line);
		json_id(json, "outer", frame->outer);
		json_end_object(json);
	}
	json_end_array(json);
	json_begin_array(json, "instructions");
	vec_each (instruction, &listing->instructions)
		json_instruction(json, page, listing, instruction);
	json_end_array(json);
	json_begin_array(json, "notes");
	vec_each (note, &listing->notes.strings)
		json_string(json, NULL, *note);
	json_end_array(json);
}

/* Self cost counts most, but the callers that lead to it are wanted too. */
static void rank_functions(const struct table *table, id_vec *ret)
{
	enum { WEIGHT_OF_TOTAL = 32 };
	struct ranked {
		uint64_t lack; /* of interest, so that the best come first */
		uint32_t function;
	};
	AUTO(vec_deinit) VEC(struct ranked) order = {0};
	vec_each (group, &table->order) {
		const struct table_row *row = &table->rows.at[*group];
		uint64_t total = row->total.weight == UNKNOWN ? 0 : row->total.weight;
		uint64_t interest = add_capped(row->self.weight, total / WEIGHT_OF_TOTAL);
		if (group_function(&table->groups, *group))
			vec_push(&order, {UINT64_MAX - interest, *group});
	}
	vec_sort_by(&order, lack);
	for (size_t i = 0; i < MIN(order.count, MOST_FUNCTIONS); i++)
		vec_push(ret, order.at[i].function);
}

static size_t row_count(const struct listing *listing)
{
	size_t count = listing->instructions.count + listing->frames.count;
	vec_each (source, &listing->sources)
		count += source->lines.count;
	return count;
}

void page_write_listings(const struct page *page, FILE *out)
{
	const struct write_options *options = page->options;
	struct listing_options wanted = {
	        .event = options->event,
	        .source_text = options->source,
	        .exe = options->exe,
	        .sysroot = options->sysroot,
	};
	AUTO(lister_destroy) struct lister *lister = lister_create(page->profile, &wanted);
	AUTO(vec_deinit) id_vec functions = {0};
	rank_functions(&page->table, &functions);

	struct json json = {.out = out};
	json_begin_object(&json, NULL);
	for (size_t i = 0, rows = 0; i < functions.count && rows < MOST_ROWS; i++) {
		AUTO(listing_destroy)
		struct listing *listing = listing_create(lister, functions.at[i]);
		AUTO(free) char *key = mem_printf("%u", functions.at[i]);
		json_begin_object(&json, key);
		json_listing(&json, page, listing);
		json_end_object(&json);
		rows += row_count(listing);
	}
	json_end_object(&json);
	json_end_line(&json);
}
