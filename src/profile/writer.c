#include "profile/writer.h"

#include <zstd.h>

#include "base/buffer.h"

enum { COMPRESSION_LEVEL = 3, PIECE_TARGET = 1 << 20 };

struct profile_writer {
	const struct profile *profile;
	struct output *output;
	ZSTD_CCtx *compressor;
	bool started;
	size_t saved[TABLE_COUNT]; /* how many rows of each table are in the file */
	id_vec due[TABLE_COUNT];   /* rows to be written by the next flush */
	VEC(struct profile_sample) samples;
	struct buffer piece, section;
};

struct profile_writer *profile_writer_create(const struct profile *profile, struct output *output)
{
	struct profile_writer *writer = NEW(struct profile_writer);
	writer->profile = profile;
	writer->output = output;
	writer->compressor = ZSTD_createCCtx();
	if (!writer->compressor)
		mem_exhausted();
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, 1);
	return writer;
}

void profile_writer_destroy(struct profile_writer *writer)
{
	ZSTD_freeCCtx(writer->compressor);
	for (size_t table = 0; table < TABLE_COUNT; table++)
		vec_deinit(&writer->due[table]);
	vec_deinit(&writer->samples);
	vec_deinit(&writer->piece);
	vec_deinit(&writer->section);
	free(writer);
}

void profile_writer_add_sample(struct profile_writer *writer, const struct profile_sample *sample)
{
	vec_push(&writer->samples, *sample);
	if (sample->time != UNKNOWN)
		vec_last(&writer->samples)->time /= NS_PER_SAVED_TIME;
}

void profile_writer_touch(struct profile_writer *writer, enum table_id table, uint32_t id)
{
	if (id < writer->saved[table])
		vec_push(&writer->due[table], id);
}

static void write_piece(struct profile_writer *writer)
{
	size_t room = ZSTD_compressBound(writer->piece.count);
	AUTO(free) void *packed = mem_resize(NULL, room, 1);
	size_t size = ZSTD_compress2(writer->compressor, packed, room, writer->piece.at,
	                             writer->piece.count);
	if (ZSTD_isError(size))
		mem_exhausted();
	writer->piece.count = 0;

	AUTO(vec_deinit) struct buffer header = {0};
	if (!writer->started) {
		buffer_add(&header, PROFILE_MAGIC, PROFILE_MAGIC_SIZE);
		buffer_add_uint(&header, PROFILE_VERSION, sizeof(uint32_t), false);
		writer->started = true;
	}
	buffer_add_uint(&header, size, sizeof(uint32_t), false);
	buffer_add_uint(&header, ~size, sizeof(uint32_t), false);
	fwrite(header.at, 1, header.count, writer->output->stream);
	fwrite(packed, 1, size, writer->output->stream);
}

static void end_section(struct profile_writer *writer, enum table_id table)
{
	buffer_add_uleb(&writer->piece, table);
	buffer_add_uleb(&writer->piece, writer->section.count);
	buffer_add(&writer->piece, writer->section.at, writer->section.count);
	writer->section.count = 0;
	if (writer->piece.count >= PIECE_TARGET)
		write_piece(writer);
}

static void add_strings(struct profile_writer *writer)
{
	const string_vec *strings = &writer->profile->strings.strings;
	size_t *saved = &writer->saved[TABLE_STRINGS];
	while (*saved < strings->count) {
		const char *text = strings->at[(*saved)++];
		buffer_add(&writer->section, text, strlen(text) + 1);
		if (*saved == strings->count || writer->section.count >= PIECE_TARGET)
			end_section(writer, TABLE_STRINGS);
	}
}

/* With `ids`, those rows, led by a column of their ids; without, the first `count` rows. */
static void add_section(struct profile_writer *writer, enum table_id id, const char *rows,
                        const uint32_t *ids, size_t count)
{
	const struct table_layout *table = &profile_tables[id];
	struct buffer *out = &writer->section;
	buffer_add_uleb(out, count);
	buffer_add_uleb(out, table->column_count);
	for (size_t i = 0; ids && i < count; i++)
		buffer_add_uleb(out, zigzag((uint64_t)ids[i] - (i ? ids[i - 1] : 0)));
	for (size_t c = 0; c < table->column_count; c++) {
		const struct column *column = &table->columns[c];
		uint64_t before = 0;
		for (size_t i = 0; i < count; i++) {
			uint64_t value =
			        column_get(column, rows + (ids ? ids[i] : i) * table->row_size);
			buffer_add_uleb(out, column->coding == CODING_DELTA ? zigzag(value - before)
			                                                    : value + 1);
			before = value;
		}
	}
	end_section(writer, id);
}

static void add_table(struct profile_writer *writer, enum table_id table)
{
	struct rows rows = table_rows(writer->profile, table);
	id_vec *due = &writer->due[table];
	while (writer->saved[table] < rows.count)
		vec_push(due, writer->saved[table]++);
	for (size_t first = 0; first < due->count; first += SECTION_ROWS)
		add_section(writer, table, rows.at, due->at + first,
		            MIN(due->count - first, SECTION_ROWS));
	due->count = 0;
}

static void add_samples(struct profile_writer *writer)
{
	for (size_t first = 0; first < writer->samples.count; first += SECTION_ROWS)
		add_section(writer, TABLE_SAMPLES, (const char *)(writer->samples.at + first), NULL,
		            MIN(writer->samples.count - first, SECTION_ROWS));
	writer->samples.count = 0;
}

void profile_writer_stream_sample(struct profile_writer *writer,
                                  const struct profile_sample *sample)
{
	profile_writer_add_sample(writer, sample);
	if (writer->samples.count < SECTION_ROWS)
		return;
	add_strings(writer);
	for (enum table_id table = TABLE_EVENTS; table < TABLE_SAMPLES; table++)
		add_table(writer, table);
	add_samples(writer);
}

struct error *profile_writer_flush(struct profile_writer *writer)
{
	add_strings(writer);
	for (enum table_id table = TABLE_STRINGS + 1; table < TABLE_RUN; table++) {
		if (table == TABLE_SAMPLES)
			add_samples(writer);
		else
			add_table(writer, table);
	}
	/* Last, so that a file says that it is finished only when all of it is there. */
	profile_writer_touch(writer, TABLE_RUN, 0);
	add_table(writer, TABLE_RUN);
	if (writer->piece.count)
		write_piece(writer);
	return output_flush(writer->output);
}
