/* Each table is its number of rows and then a column at a time, which compresses best. */
#include "base/sorted.h"
#include "formats/page/page.h"

enum { NS_PER_US = 1000 };
/* A JavaScript number cannot hold a whole address; these bits tell a binary's apart. */
#define ADDRESS_MASK ((UINT64_C(1) << 48) - 1)

/* Adds `value` for each `row` of a VEC. */
#define add_column(out, rows, value) \
	vec_each (row, rows)         \
	buffer_add_uleb(out, value)

/* Adding 1 makes 0 of NO_ID. */
static uint32_t packed_id(uint32_t id)
{
	return id + 1;
}

/* What is not a function gets a frame after the profile's own, so that every location has one. */
static uint32_t frame_of_group(const struct page *page, uint32_t group)
{
	return page->profile->frames.count + group - page->profile->functions.count;
}

static void add_frames(const struct page *page, struct buffer *out)
{
	const struct profile *profile = page->profile;
	AUTO(vec_deinit) VEC(struct profile_frame) frames = {0};
	vec_each (frame, &profile->frames)
		vec_push(&frames, *frame);
	for (size_t id = profile->functions.count; id < page->table.groups.all.count; id++)
		vec_push(&frames, {id, NO_ID, 0, NO_ID});
	buffer_add_uleb(out, frames.count);
	add_column(out, &frames, packed_id(row->function));
	add_column(out, &frames, packed_id(map_get(&page->files, row->file)));
	add_column(out, &frames, row->line);
	add_column(out, &frames, packed_id(row->outer));
}

/* After the profile's own come a location for "[cut]" and one for "[unknown]". */
static void add_locations(const struct page *page, struct buffer *out)
{
	const struct groups *groups = &page->table.groups;
	AUTO(vec_deinit) VEC(struct profile_location) locations = {0};
	AUTO(vec_deinit) id_vec chain = {0};
	vec_each (location, &page->profile->locations) {
		vec_push(&locations, *location);
		if (location->frame != NO_ID)
			continue;
		groups_at(groups, locations.count - 1, &chain);
		vec_last(&locations)->frame = frame_of_group(page, chain.at[0]);
	}
	vec_push(&locations, {NO_ID, frame_of_group(page, groups->cut), UNKNOWN});
	vec_push(&locations, {NO_ID, frame_of_group(page, groups->unknown), UNKNOWN});
	buffer_add_uleb(out, locations.count);
	add_column(out, &locations, packed_id(row->frame));
	add_column(out, &locations, row->address & ADDRESS_MASK);
}

/*
 * Numbers the stacks in depth-first order, and gives how many there are. The root of cut stacks
 * takes two places: as in a report, its own samples go to "[unknown]" below it.
 */
static uint32_t place_stacks(const struct profile *profile, uint32_t *place)
{
	const struct profile_stack *stacks = profile->stacks.at;
	AUTO(free) uint32_t *size = NEW_ARRAY(uint32_t, profile->stacks.count);
	AUTO(free) uint32_t *next_below = NEW_ARRAY(uint32_t, profile->stacks.count);
	for (size_t id = profile->stacks.count; id-- > 0;) {
		size[id] += 1 + (stacks[id].location == NO_ID);
		if (stacks[id].parent != NO_ID)
			size[stacks[id].parent] += size[id];
	}
	uint32_t count = 0;
	for (size_t id = 0; id < profile->stacks.count; id++) {
		uint32_t *next =
		        stacks[id].parent == NO_ID ? &count : &next_below[stacks[id].parent];
		place[id] = *next;
		*next += size[id];
		next_below[id] = place[id] + 1 + (stacks[id].location == NO_ID);
	}
	return count;
}

static void add_stacks(const struct profile *profile, const uint32_t *place, uint32_t count,
                       struct buffer *out)
{
	struct row {
		uint32_t to_parent, location;
	};
	AUTO(vec_deinit) VEC(struct row) rows = {0};
	vec_grow(&rows, count, 0);
	for (size_t id = 0; id < profile->stacks.count; id++) {
		struct profile_stack stack = profile->stacks.at[id];
		struct row *row = &rows.at[place[id]];
		*row = (struct row){stack.parent == NO_ID ? 0 : place[id] - place[stack.parent],
		                    stack.location};
		if (stack.location == NO_ID) {
			row[0].location = profile->locations.count;
			row[1] = (struct row){1, profile->locations.count + 1};
		}
	}
	buffer_add_uleb(out, rows.count);
	add_column(out, &rows, row->to_parent);
	add_column(out, &rows, packed_id(row->location));
}

struct track_sample {
	uint64_t time_us, weight, count;
	uint32_t stack;
};

typedef VEC(struct track_sample) track_samples;

/* For a field that is mostly the same: each run's length, and its value. */
static void add_runs(struct buffer *out, const void *rows, size_t count, size_t size, size_t offset)
{
	for (size_t start = 0, end = 0; start < count; start = end) {
		uint64_t value = key_of(rows, start, size, offset);
		while (end < count && key_of(rows, end, size, offset) == value)
			end++;
		buffer_add_uleb(out, end - start);
		buffer_add_uleb(out, value);
	}
}

static void add_track(track_samples *samples, struct buffer *out)
{
	vec_sort_by(samples, time_us);
	buffer_add_uleb(out, samples->count);
	add_column(out, samples, row->time_us - (row > samples->at ? row[-1].time_us : 0));
	add_column(out, samples, packed_id(row->stack));
	add_runs(out, VEC_KEY(samples, weight));
	add_runs(out, VEC_KEY(samples, count));
}

static void add_tracks(const struct page *page, const uint32_t *place, struct buffer *out)
{
	const struct profile *profile = page->profile;
	AUTO(map_deinit) struct map ids = {0};
	AUTO(vec_deinit) VEC(track_samples) tracks = {0};
	vec_each (sample, &profile->samples) {
		uint32_t thread = MIN(sample->thread, profile->threads.count);
		uint32_t *id = map_slot(&ids, pair_key(thread, sample->event));
		if (*id == NO_ID)
			*id = tracks.count;
		vec_grow(&tracks, *id + 1, 0);
		bool is_cut_root = profile->stacks.at[sample->stack].location == NO_ID;
		vec_push(&tracks.at[*id],
		         {page->timed ? sample->time / NS_PER_US : 0, sample->weight, sample->count,
		          place[sample->stack] + is_cut_root});
	}
	buffer_add_uleb(out, tracks.count);
	vec_each (entry, &ids.entries) {
		buffer_add_uleb(out, entry->key >> 32);
		buffer_add_uleb(out, (uint32_t)entry->key);
		add_track(&tracks.at[entry->value], out);
		vec_deinit(&tracks.at[entry->value]);
	}
}

/* In depth-first order, from the root. */
static void add_changes(const struct change_tree *changes, struct buffer *out)
{
	const struct tree_node *nodes = changes->tree.nodes.at;
	AUTO(free) uint32_t *place = NEW_ARRAY(uint32_t, changes->tree.nodes.count);
	AUTO(vec_deinit) id_vec order = {0};
	for (struct tree_walk walk = {0};
	     nodes && (!order.count || tree_walk_next(&walk, &changes->tree));) {
		if (walk.leaving)
			continue;
		place[walk.node] = order.count;
		vec_push(&order, walk.node);
	}
	buffer_add_uleb(out, order.count);
	add_column(out, &order, *row == TREE_ROOT ? 0 : place[*row] - place[nodes[*row].parent]);
	add_column(out, &order, packed_id(nodes[*row].group));
	add_column(out, &order, changes->old.at[*row].self);
	add_column(out, &order, nodes[*row].self.weight);
}

void page_add_columns(const struct page *page, struct buffer *out)
{
	AUTO(free) uint32_t *place = NEW_ARRAY(uint32_t, page->profile->stacks.count);
	uint32_t stack_count = place_stacks(page->profile, place);
	add_frames(page, out);
	add_locations(page, out);
	add_stacks(page->profile, place, stack_count, out);
	add_tracks(page, place, out);
	add_changes(&page->changes, out);
}
