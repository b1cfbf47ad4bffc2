#include "formats/perf/features.h"

enum { BUILD_ID_ROOM = 20, MISC_BUILD_ID_SIZE = 1 << 15 };

const char *perf_feature_text(struct perf_header *header, struct bytes field)
{
	return field.size ? arena_copy(&header->arena, field.at, field.size) : "";
}

static const char *read_text(struct perf_header *header, struct cursor *in)
{
	return perf_feature_text(header, cursor_bytes(in, cursor_u32(in)));
}

void perf_feature_read_build_id(struct perf_header *header, const struct perf_record *record)
{
	struct cursor in = record->body;
	cursor_u32(&in); /* the machine, if it is a guest */
	struct bytes id = cursor_bytes(&in, BUILD_ID_ROOM);
	size_t size = cursor_u8(&in);
	cursor_skip(&in, 3);
	const char *path = cursor_string(&in);
	if (in.failed || perf_record_mode(record) > PERF_RECORD_MISC_USER)
		return;
	if (record->misc & MISC_BUILD_ID_SIZE)
		id.size = MIN(size, id.size);
	perf_header_set_build_id(header, path, id);
}

static void read_command(struct perf_header *header, struct cursor *in)
{
	header->command.count = 0;
	for (uint32_t left = cursor_u32(in); left > 0 && cursor_left(in); left--)
		vec_push(&header->command, read_text(header, in));
}

void perf_feature_name_events(struct perf_header *header)
{
	struct cursor *in = &header->event_names;
	uint32_t count = cursor_u32(in), attribute_size = cursor_u32(in);
	for (size_t i = 0; i < count && !in->failed; i++) {
		cursor_skip(in, attribute_size);
		uint64_t id_count = cursor_u32(in);
		const char *name = read_text(header, in);
		struct cursor ids = cursor_part(in, id_count * sizeof(uint64_t));
		size_t event = id_count ? map_get(&header->event_ids, cursor_u64(&ids)) : NO_ID;
		event = event == NO_ID ? i : event;
		if (*name && event < header->events.count)
			header->events.at[event].name = name;
	}
}

void perf_feature_read(struct perf_header *header, uint64_t feature, struct cursor in)
{
	switch (feature) {
	case FEATURE_BUILD_ID:
		for (struct perf_record record; perf_record_read(&in, &record);)
			perf_feature_read_build_id(header, &record);
		break;
	case FEATURE_HOSTNAME:
		header->host = read_text(header, &in);
		break;
	case FEATURE_OS_RELEASE:
		header->release = read_text(header, &in);
		break;
	case FEATURE_ARCH:
		header->architecture = read_text(header, &in);
		break;
	case FEATURE_CMDLINE:
		read_command(header, &in);
		break;
	case FEATURE_EVENT_DESC:
		/* In a pipe, it may come before the events. */
		header->event_names = in;
		header->event_names.start =
		        (uint8_t *)perf_feature_text(header, (struct bytes){in.start, in.size});
		break;
	case FEATURE_SAMPLE_TIME:
		header->first_time = cursor_u64(&in);
		header->last_time = cursor_u64(&in);
		break;
	case FEATURE_DIR_FORMAT:
		header->is_split = true;
		break;
	default:
		break;
	}
}
