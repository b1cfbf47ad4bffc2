#include "formats/perf/header.h"

#include "base/clock.h"
#include "base/file.h"
#include "formats/perf/features.h"

enum { WORD = 8, PIPE_HEADER_SIZE = 16, FEATURE_WORDS = 4, SECTION_SIZE = 16, TYPE_NAME_SIZE = 64 };
enum { UPDATE_NAME = 2 };
/* The places of bits among the flags of perf_event_attr. */
enum {
	FLAG_INHERIT = 1,
	FLAG_FREQUENCY = 10,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_NO_USER_CHAIN = 22,
	FLAG_USE_CLOCKID = 25
};

bool perf_header_recognises(struct bytes file)
{
	return file_starts_with(file, "PERFILE2") || file_starts_with(file, "2ELIFREP") ||
	       file_starts_with(file, "PERFFILE");
}

/* A field of perf_event_attr; 0 if the perf that wrote it was older than the field. */
#define ATTRIBUTE(in, field)                                 \
	read_at(in, offsetof(struct perf_event_attr, field), \
	        sizeof((struct perf_event_attr){0}.field))

static uint64_t read_at(struct cursor in, size_t offset, size_t size)
{
	cursor_seek(&in, offset);
	return cursor_uint(&in, size);
}

/* Big-endian machines lay out bit fields from the top. */
static bool has_flag(struct cursor attribute, unsigned bit)
{
	uint64_t flags =
	        read_at(attribute, offsetof(struct perf_event_attr, read_format) + WORD, WORD);
	return flags >> (attribute.big_endian ? 63 - bit : bit) & 1;
}

static void add_event(struct perf_header *header, struct cursor attribute, struct cursor ids)
{
	uint64_t rate = ATTRIBUTE(attribute, sample_period);
	bool by_frequency = has_flag(attribute, FLAG_FREQUENCY);
	uint32_t max_stack = ATTRIBUTE(attribute, sample_max_stack);
	struct perf_layout layout = {
	        .sample_type = ATTRIBUTE(attribute, sample_type),
	        .read_format = ATTRIBUTE(attribute, read_format),
	        .branch_sample_type = ATTRIBUTE(attribute, branch_sample_type),
	        .user_registers = ATTRIBUTE(attribute, sample_regs_user),
	        .period = by_frequency || !rate ? 1 : rate,
	        .sample_id_all = has_flag(attribute, FLAG_SAMPLE_ID_ALL),
	};
	struct perf_event event = {
	        .layout = layout,
	        .type = ATTRIBUTE(attribute, type),
	        .config = ATTRIBUTE(attribute, config),
	        .frequency = by_frequency ? rate : 0,
	        .max_stack = max_stack ? max_stack : PERF_MAX_STACK_DEPTH,
	        .inherited = has_flag(attribute, FLAG_INHERIT),
	        .lacks_user_chain = has_flag(attribute, FLAG_NO_USER_CHAIN),
	        .is_monotonic = has_flag(attribute, FLAG_USE_CLOCKID) &&
	                        ATTRIBUTE(attribute, clockid) == CLOCK_MONOTONIC,
	};
	while (cursor_left(&ids) >= WORD)
		*map_slot(&header->event_ids, cursor_u64(&ids)) = header->events.count;
	vec_push(&header->events, event);
}

/* Before version 3.11, perf kept names by `config` alone, which only tracepoints do not share. */
static void read_event_type(struct perf_header *header, struct cursor *in)
{
	uint64_t config = cursor_u64(in);
	const char *name =
	        perf_feature_text(header, cursor_bytes(in, MIN(cursor_left(in), TYPE_NAME_SIZE)));
	*map_slot(&header->tracepoint_ids, config) = header->tracepoint_names.count;
	vec_push(&header->tracepoint_names, name);
}

/* Reads an offset and a size, and gives that part of the file. */
static struct cursor read_section(struct cursor file, struct cursor *in)
{
	cursor_seek(&file, cursor_u64(in));
	struct cursor section = cursor_part(&file, cursor_u64(in));
	section.failed |= in->failed;
	return section;
}

static struct error *read_events(struct perf_header *header, struct cursor file, struct cursor *in)
{
	uint64_t entry_size = cursor_u64(in);
	struct cursor entries = read_section(file, in);
	if (entries.failed || entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE)
		return error_new("offset %d: its list of events is damaged or cut off",
		                 PIPE_HEADER_SIZE);
	for (size_t id_bytes = 0; cursor_left(&entries) >= entry_size;) {
		struct cursor attribute = cursor_part(&entries, entry_size - SECTION_SIZE);
		struct cursor ids = read_section(file, &entries);
		id_bytes += ids.size;
		if (ids.failed || id_bytes > file.size)
			return error_new("offset %td: an event's ids are damaged",
			                 attribute.start - file.start);
		add_event(header, attribute, ids);
	}
	return NULL;
}

/* The bitmap is of the machine's `long`s, and a host name is always among its features. */
static void read_features(struct perf_header *header, struct cursor file, struct cursor bitmap)
{
	struct cursor sections = file;
	cursor_seek(&sections, header->data_end);
	size_t word_size = read_at(bitmap, 0, WORD) & 1 << FEATURE_HOSTNAME ? WORD : WORD / 2;
	for (size_t first = 0; cursor_left(&bitmap) >= word_size; first += 8 * word_size) {
		for (uint64_t bits = cursor_uint(&bitmap, word_size); bits; bits &= bits - 1) {
			struct cursor section = read_section(file, &sections);
			header->is_unfinished |= section.failed;
			if (!section.failed)
				perf_feature_read(header, first + __builtin_ctzll(bits), section);
		}
	}
}

static struct error *read_file_header(struct perf_header *header, struct cursor file,
                                      struct cursor in)
{
	TRY(read_events(header, file, &in));
	header->data_start = cursor_u64(&in);
	uint64_t size = cursor_u64(&in);
	struct cursor types = read_section(file, &in);
	if (in.failed || header->data_start > file.size)
		return error_new("offset %zu: it ends before its first record", file.size);
	while (cursor_left(&types))
		read_event_type(header, &types);

	header->is_unfinished = !size || size > file.size - header->data_start;
	if (!header->is_unfinished) {
		header->data_end = header->data_start + size;
		read_features(header, file,
		              cursor_part(&in, MIN(cursor_left(&in), FEATURE_WORDS * WORD)));
	}
	return NULL;
}

struct error *perf_header_read(struct bytes bytes, struct perf_header *ret)
{
	/* The old magic number reads the same in either byte order. The header's size does not. */
	bool big_endian = read_at(cursor_over(bytes, false), WORD, WORD) > UINT32_MAX;
	struct cursor file = cursor_over(bytes, big_endian), in = file;
	uint64_t size = read_at(file, WORD, WORD);
	*ret = (struct perf_header){
	        .big_endian = big_endian,
	        .is_pipe = size == PIPE_HEADER_SIZE,
	        .data_start = PIPE_HEADER_SIZE,
	        .data_end = bytes.size,
	        .first_time = UNKNOWN,
	        .last_time = UNKNOWN,
	};
	in = cursor_part(&in, size);
	cursor_skip(&in, PIPE_HEADER_SIZE);
	if (in.failed)
		return error_new("offset %d: its header is damaged or cut off", WORD);
	return ret->is_pipe ? NULL : read_file_header(ret, file, in);
}

static void update_event(struct perf_header *header, struct cursor *in)
{
	uint64_t kind = cursor_u64(in);
	uint32_t event = map_get(&header->event_ids, cursor_u64(in));
	if (kind == UPDATE_NAME && event != NO_ID)
		header->events.at[event].name =
		        perf_feature_text(header, cursor_bytes(in, cursor_left(in)));
}

struct error *perf_header_update(struct perf_header *header, const struct perf_record *record)
{
	struct cursor in = record->body;
	if (record->type == RECORD_ATTR) {
		struct cursor attribute =
		        cursor_part(&in, MAX(ATTRIBUTE(in, size), PERF_ATTR_SIZE_VER0));
		if (in.failed)
			return error_new("an event's attributes are longer than their record");
		add_event(header, attribute, in);
	} else if (record->type == RECORD_EVENT_TYPE) {
		read_event_type(header, &in);
	} else if (record->type == RECORD_EVENT_UPDATE) {
		update_event(header, &in);
	} else if (record->type == RECORD_BUILD_ID) {
		perf_feature_read_build_id(header, record);
	} else if (record->type == RECORD_FEATURE) {
		uint64_t feature = cursor_u64(&in);
		perf_feature_read(header, feature, in);
	}
	return NULL;
}

void perf_header_deinit(struct perf_header *header)
{
	vec_deinit(&header->events);
	map_deinit(&header->event_ids);
	map_deinit(&header->tracepoint_ids);
	vec_deinit(&header->tracepoint_names);
	vec_deinit(&header->command);
	interner_deinit(&header->id_paths);
	vec_deinit(&header->build_ids);
	arena_deinit(&header->arena);
}

void perf_header_set_build_id(struct perf_header *header, const char *path, struct bytes id)
{
	uint32_t place = intern(&header->id_paths, path);
	vec_grow(&header->build_ids, (size_t)place + 1, 0);
	header->build_ids.at[place] =
	        (struct bytes){(uint8_t *)arena_copy(&header->arena, id.at, id.size), id.size};
}

struct bytes perf_header_build_id(struct perf_header *header, const char *path)
{
	uint32_t place = intern(&header->id_paths, path);
	return place < header->build_ids.count ? header->build_ids.at[place] : (struct bytes){0};
}

/* All events keep their id in the same place. The records that perf makes up have 0 for it. */
uint32_t perf_header_event_of(const struct perf_header *header, const struct perf_record *record)
{
	if (header->events.count <= 1)
		return header->events.count ? 0 : NO_ID;
	uint64_t id = perf_record_id(&header->events.at[0].layout, record);
	uint32_t event = id ? map_get(&header->event_ids, id) : 0;
	return event == NO_ID && record->type != PERF_RECORD_SAMPLE ? 0 : event;
}
