#include "profile/loader.h"

#include <zstd.h>

#include "base/buffer.h"
#include "base/cursor.h"
#include "base/limits.h"
#include "profile/schema.h"

struct loader {
	struct profile *profile;
	ZSTD_DCtx *decompressor;
	struct buffer piece;
	struct buffer rows; /* those of the current section */
	u64_vec ids;        /* and where they go */
};

static void loader_deinit(struct loader *loader)
{
	ZSTD_freeDCtx(loader->decompressor);
	vec_deinit(&loader->piece);
	vec_deinit(&loader->rows);
	vec_deinit(&loader->ids);
}
DEFINE_DEINIT(loader_deinit, struct loader)

bool profile_is_saved_in(struct bytes file)
{
	return file.size > 0 &&
	       memcmp(file.at, PROFILE_MAGIC, MIN(file.size, PROFILE_MAGIC_SIZE)) == 0;
}

static struct error *load_strings(struct profile *profile, struct cursor *in)
{
	while (cursor_left(in)) {
		size_t expected = profile->strings.strings.count;
		if (profile_string(profile, cursor_string(in)) != expected || in->failed)
			return error_new("a string is repeated or has no end");
	}
	return NULL;
}

static bool is_allowed(const struct column *column, uint64_t value, uint64_t row,
                       uint64_t rows_referred)
{
	switch (column->kind) {
	case COLUMN_ID:
		return value < rows_referred;
	case COLUMN_OPTIONAL_ID:
		return value < rows_referred || value == UNKNOWN;
	case COLUMN_PARENT:
		return value < row || value == UNKNOWN;
	default:
		return !column->bound || value < column->bound;
	}
}

static bool load_column(struct loader *loader, const struct table_layout *table,
                        const struct column *column, size_t count, struct cursor *in)
{
	bool refers = column->kind == COLUMN_ID || column->kind == COLUMN_OPTIONAL_ID;
	uint64_t rows_referred = refers ? table_rows(loader->profile, column->bound).count : 0;
	uint64_t value = 0;
	for (size_t i = 0; i < count; i++) {
		uint64_t code = cursor_uleb(in);
		value = column->coding == CODING_DELTA ? value + unzigzag(code) : code - 1;
		if (!is_allowed(column, value, loader->ids.at[i], rows_referred))
			return false;
		column_set(column, (char *)loader->rows.at + i * table->row_size, value);
	}
	return !in->failed;
}

static void store_samples(struct loader *loader, size_t count)
{
	struct profile_sample *samples = (void *)loader->rows.at;
	for (size_t i = 0; i < count; i++)
		if (samples[i].time != UNKNOWN)
			samples[i].time *= NS_PER_SAVED_TIME;
	profile_add_samples(loader->profile, samples, count);
}

/* A row takes the next id, or replaces an earlier row. */
static bool store_rows(struct loader *loader, enum table_id id, size_t count)
{
	const struct table_layout *table = &profile_tables[id];
	struct rows rows = table_rows(loader->profile, id);
	if (id != TABLE_RUN && rows.count + count > rows.capacity) {
		rows.capacity = MAX(rows.count + count, 2 * rows.capacity);
		rows.at = mem_resize(rows.at, rows.capacity, table->row_size);
	}
	/* An event's row holds its running totals, so it cannot be replaced. */
	size_t lowest = id == TABLE_EVENTS ? rows.count : 0, stored = 0;
	for (; stored < count; stored++) {
		uint64_t row = loader->ids.at[stored];
		if (row < lowest || row > rows.count || row >= rows.capacity)
			break;
		rows.count += row == rows.count;
		memcpy(rows.at + row * table->row_size, loader->rows.at + stored * table->row_size,
		       table->row_size);
	}
	if (id != TABLE_RUN)
		memcpy((char *)loader->profile + table->offset, &rows, sizeof(rows));
	return stored == count;
}

static struct error *load_table(struct loader *loader, enum table_id id, struct cursor *in)
{
	const struct table_layout *table = &profile_tables[id];
	uint64_t count = cursor_uleb(in), column_count = cursor_uleb(in);
	if (count > SECTION_ROWS || count > cursor_left(in) || column_count < table->column_count)
		return error_new("the table of %s has an impossible size", table->name);

	loader->ids.count = loader->rows.count = 0;
	vec_grow(&loader->ids, count, 0);
	vec_grow(&loader->rows, count * table->row_size, 0);
	for (size_t i = 0; id != TABLE_SAMPLES && i < count; i++)
		loader->ids.at[i] = (i ? loader->ids.at[i - 1] : 0) + unzigzag(cursor_uleb(in));
	for (size_t c = 0; c < table->column_count; c++)
		if (!load_column(loader, table, &table->columns[c], count, in))
			return error_new("the table of %s has a bad value in column %zu",
			                 table->name, c);

	if (id == TABLE_SAMPLES)
		store_samples(loader, count);
	else if (!store_rows(loader, id, count))
		return error_new("the table of %s has a row out of place", table->name);
	return NULL;
}

static struct error *load_piece(struct loader *loader, struct bytes packed)
{
	unsigned long long size = ZSTD_getFrameContentSize(packed.at, packed.size);
	if (size > PIECE_LIMIT)
		return error_new("its size is unreadable or over the limit of %d MiB",
		                 PIECE_LIMIT >> 20);
	vec_reserve(&loader->piece, size);
	size_t got = ZSTD_decompressDCtx(loader->decompressor, loader->piece.at, size, packed.at,
	                                 packed.size);
	if (ZSTD_isError(got))
		return error_new("%s", ZSTD_getErrorName(got));

	struct cursor in = cursor_over((struct bytes){loader->piece.at, got}, false);
	while (cursor_left(&in)) {
		uint64_t table = cursor_uleb(&in);
		struct cursor section = cursor_part(&in, cursor_uleb(&in));
		if (in.failed)
			return error_new("a section is longer than its piece");
		if (table == TABLE_STRINGS)
			TRY(load_strings(loader->profile, &section));
		else if (table < TABLE_COUNT)
			TRY(load_table(loader, table, &section));
	}
	return NULL;
}

static struct error *check_whole(const struct profile *profile)
{
	if (!profile->events.count && !profile->arcs.count)
		return error_new("the profile is truncated before its first samples");
	for (size_t i = 0; i < profile->events.count; i++)
		if (profile->events.at[i].parts >= (i ? 1 : profile->events.count))
			return error_new(
			        "the profile is damaged: an event sums events that are not there");
	vec_each (stack, &profile->stacks)
		if (stack->location == NO_ID && stack->parent != NO_ID)
			return error_new("the profile is damaged: a stack is cut below its root");
	return NULL;
}

/* A piece that is cut short comes back empty, and `in` fails. */
static struct error *next_piece(struct cursor *in, struct bytes *ret)
{
	size_t offset = in->position;
	uint32_t size = cursor_u32(in), inverse = cursor_u32(in);
	if (!in->failed && size != ~inverse)
		return error_new("the piece at offset %zu is damaged: its header is wrong", offset);
	*ret = cursor_bytes(in, size);
	return NULL;
}

/* Deep recursion packs far better than other data does. */
static struct error *check_unpacked_size(struct cursor in)
{
	uint64_t total = 0, limit = 4 * unpacked_limit(in.size);
	while (cursor_left(&in)) {
		struct bytes packed = {0};
		TRY(next_piece(&in, &packed));
		uint64_t size = ZSTD_getFrameContentSize(packed.at, packed.size);
		total += size <= PIECE_LIMIT ? size : 0;
	}
	return total > limit ? error_new("it " UNPACKS_TOO_FAR, (uintmax_t)limit >> 20) : NULL;
}

struct error *profile_load(struct bytes file, struct profile *profile)
{
	struct cursor in = cursor_over(file, false);
	cursor_skip(&in, PROFILE_MAGIC_SIZE);
	uint32_t version = cursor_u32(&in);
	if (!in.failed && version != PROFILE_VERSION)
		return error_hint(
		        error_new("the profile has format version %u, and this truprof reads %d",
		                  version, PROFILE_VERSION),
		        "use the release that recorded it, or a later one");

	TRY(check_unpacked_size(in));
	AUTO(loader_deinit)
	struct loader loader = {.profile = profile, .decompressor = ZSTD_createDCtx()};
	if (!loader.decompressor)
		mem_exhausted();
	profile->run.unfinished = true;
	while (cursor_left(&in)) {
		size_t offset = in.position;
		struct bytes packed = {0};
		TRY(next_piece(&in, &packed));
		if (!in.failed)
			TRY(error_wrap(load_piece(&loader, packed),
			               "the piece at offset %zu is damaged", offset));
	}
	profile->run.unfinished |= in.failed;
	return check_whole(profile);
}
