#include "analysis/listing/lines.h"

#include "analysis/listing/visits.h"
#include "base/sorted.h"

/* A longer run of lines without code is left out. */
enum { GAP_LIMIT = 50 };

struct source_draft {
	VEC(struct { uint64_t number; }) numbers; /* of the lines to list, with repeats */
	const uint8_t *md5;
};

static uint32_t source_for(struct line_table *table, const struct described_frame *frame,
                           bool inlined)
{
	struct listing *listing = table->listing;
	const struct source_frame *place = &frame->source;
	uint32_t name = inlined ? intern(&table->texts, frame->names.name) : NO_ID;
	uint32_t *id =
	        map_slot(&table->source_ids, pair_key(name, intern(&table->texts, place->file)));
	if (*id == NO_ID) {
		*id = listing->sources.count;
		vec_push(&listing->sources,
		         {frame->names.name, place->file, inlined, .cost = NO_COST});
		vec_push(&table->drafts, {.md5 = place->file_md5});
	}
	return *id;
}

static uint32_t frame_for(struct line_table *table, struct listing_frame frame,
                          const struct source_frame *place)
{
	struct listing *listing = table->listing;
	uint32_t hash = hash_bytes(&frame, sizeof(frame));
	index_each (id, &table->frame_ids, hash)
		if (memcmp(&listing->frames.at[id], &frame, sizeof(frame)) == 0)
			return id;
	index_add(&table->frame_ids, hash, listing->frames.count);
	vec_push(&listing->frames, frame);
	struct source_draft *draft = &table->drafts.at[frame.source];
	vec_push(&draft->numbers, {frame.line});
	if (place->declared_line && place->declared_line < frame.line && place->file &&
	    place->declared_file && equal(place->file, place->declared_file))
		vec_push(&draft->numbers, {place->declared_line});
	return listing->frames.count - 1;
}

uint32_t line_table_add(struct line_table *table, const struct described_frame *chain, size_t count)
{
	if (count == 1 && !chain->source.file && !chain->source.line)
		return NO_ID;
	uint32_t frame = NO_ID;
	for (size_t i = 0; i < count; i++) {
		uint32_t source = source_for(table, &chain[i], i > 0);
		frame = frame_for(table,
		                  (struct listing_frame){source, chain[i].source.line, frame},
		                  &chain[i].source);
	}
	return frame;
}

static void make_lines(struct listing_source *source, const struct source_draft *draft,
                       const string_vec *text)
{
	vec_each (wanted, &draft->numbers) {
		uint64_t last = source->lines.count ? vec_last(&source->lines)->number : 0;
		if (source->lines.count && last == wanted->number)
			continue;
		bool fill = text && last && wanted->number - last <= GAP_LIMIT;
		for (uint64_t number = fill ? last + 1 : wanted->number; number <= wanted->number;
		     number++)
			vec_push(&source->lines,
			         {number,
			          text && number - 1 < text->count ? text->at[number - 1] : NULL,
			          NO_COST});
	}
}

static int by_number(const void *left, const void *right)
{
	const struct listing_line *a = left, *b = right;
	return COMPARE(a->number, b->number);
}

void line_table_settle(struct line_table *table, struct source_files *files, uint32_t binary)
{
	struct listing *listing = table->listing;
	vec_each (source, &listing->sources) {
		struct source_draft *draft = &table->drafts.at[source - listing->sources.at];
		vec_sort_by(&draft->numbers, number);
		struct wanted_source wanted = {source->file, draft->md5, binary,
		                               vec_last(&draft->numbers)->number};
		const string_vec *text = NULL;
		if (files && source->file && wanted.last_line)
			source->state = source_files_read(files, &wanted, &listing->notes, &text);
		make_lines(source, draft, text);
	}
	vec_each (frame, &listing->frames) {
		const struct listing_source *source = &listing->sources.at[frame->source];
		const struct listing_line *line =
		        bsearch(&(struct listing_line){frame->line}, source->lines.at,
		                source->lines.count, sizeof(*line), by_number);
		frame->line = line - source->lines.at;
	}
}

void line_table_deinit(struct line_table *table)
{
	vec_each (draft, &table->drafts)
		vec_deinit(&draft->numbers);
	vec_deinit(&table->drafts);
	interner_deinit(&table->texts);
	map_deinit(&table->source_ids);
	index_deinit(&table->frame_ids);
}

struct ranked_source {
	struct listing_source source;
	uint32_t old_id;
};

static int by_rank(const void *left, const void *right)
{
	const struct ranked_source *a = left, *b = right;
	if (a->source.inlined != b->source.inlined)
		return COMPARE(a->source.inlined, b->source.inlined);
	int order = COMPARE(b->source.cost.total, a->source.cost.total);
	return order ? order : COMPARE(a->old_id, b->old_id);
}

void listing_sort_sources(struct listing *listing)
{
	AUTO(vec_deinit) VEC(struct ranked_source) ranked = {0};
	vec_each (source, &listing->sources)
		vec_push(&ranked, {*source, ranked.count});
	vec_sort(&ranked, by_rank);
	AUTO(free) uint32_t *new_ids = NEW_ARRAY(uint32_t, ranked.count);
	for (size_t i = 0; i < ranked.count; i++) {
		listing->sources.at[i] = ranked.at[i].source;
		new_ids[ranked.at[i].old_id] = i;
	}
	vec_each (frame, &listing->frames)
		frame->source = new_ids[frame->source];
}
