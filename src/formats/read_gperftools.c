/*
 * The CPU profiles of gperftools, of early Go and of Google's Java profiler. In words of the
 * machine: a header (0, 3, language, period in microseconds, 0), records (count, depth, addresses),
 * and a trailer (0, 1, 0). Text follows: /proc/self/maps, or for Java a name for each address.
 */
#include "base/lines.h"
#include "formats/binaries.h"
#include "formats/imported.h"
#include "process/converter.h"

enum { HEADER_WORDS = 3, LANGUAGE_JAVA = 1 };
/* The most frames that gperftools keeps. */
enum { DEPTH_LIMIT = 254 };

struct header {
	struct cursor records;
	size_t word_size;
	uint64_t language, period_ns;
};

struct import {
	struct object_source source;
	const struct read_options *options;
	struct profile *profile;
	struct binaries *binaries;
	struct converter *converter;
	const char *program; /* the first file that is mapped */
	struct map java_locations;
};

static void import_deinit(struct import *import)
{
	converter_destroy(import->converter);
	binaries_destroy(import->binaries);
	map_deinit(&import->java_locations);
}
DEFINE_DEINIT(import_deinit, struct import)

static bool read_header(struct bytes file, struct header *ret)
{
	for (unsigned variant = 0; variant < 4; variant++) {
		struct cursor in = cursor_over(file, variant & 1);
		size_t size = variant & 2 ? 4 : 8;
		uint64_t first = cursor_uint(&in, size), words = cursor_uint(&in, size);
		if (first != 0 || words != HEADER_WORDS)
			continue;
		ret->language = cursor_uint(&in, size);
		ret->period_ns = cursor_uint(&in, size) * 1000;
		bool padded = cursor_uint(&in, size) == 0;
		ret->records = in;
		ret->word_size = size;
		return padded && !in.failed && ret->language <= LANGUAGE_JAVA && ret->period_ns;
	}
	return false;
}

/* False at the trailer, and where the file ends without one, which fails the cursor. */
static bool next_record(struct cursor *in, size_t word_size, uint64_t *count,
                        struct cursor *addresses)
{
	*count = cursor_uint(in, word_size);
	uint64_t depth = cursor_uint(in, word_size);
	*addresses = cursor_part(in, depth > cursor_left(in) ? UINT64_MAX : depth * word_size);
	struct cursor first = *addresses;
	return !in->failed && (*count || depth != 1 || cursor_uint(&first, word_size));
}

static struct object *find_object(struct object_source *source, const struct raw_mapping *mapping)
{
	struct import *import = (struct import *)source;
	if (!import->program)
		import->program = profile_text(import->profile,
		                               profile_string(import->profile, mapping->path));
	struct binary_claim claim = {
	        .path = mapping->path,
	        .inode = mapping->inode,
	        .ran_by_ns = import->options->modified_ns,
	        .is_program = equal(mapping->path, import->program),
	};
	return binaries_find(import->binaries, &claim);
}

static char *skip_word(char *text)
{
	text = skip_blanks(text);
	return skip_blanks(text + strcspn(text, " \t"));
}

/* START-END PERMISSIONS OFFSET DEVICE INODE PATH */
static void read_mapping(struct import *import, char *line)
{
	struct raw_mapping mapping = {.pid = NO_ID, .time = UNKNOWN};
	if (!scan_number(&line, 16, &mapping.start) || !scan_prefix(&line, "-") ||
	    !scan_number(&line, 16, &mapping.end) || !memchr(line, 'x', strnlen(line, 5)))
		return;
	line = skip_word(line);
	if (!scan_number(&line, 16, &mapping.offset))
		return;
	line = skip_word(line);
	if (!scan_number(&line, 10, &mapping.inode))
		return;
	mapping.path = skip_blanks(line);
	converter_map(import->converter, &mapping);
}

/* 0xADDRESS NAME [(FILE:LINE)] */
static void read_java_name(struct import *import, char *line)
{
	struct profile *profile = import->profile;
	uint64_t address;
	if (!scan_prefix(&line, "0x") || !scan_number(&line, 16, &address))
		return;
	struct profile_frame frame = {.file = NO_ID, .outer = NO_ID};
	char *place = strstr(line, " ("), *colon = place ? strrchr(place, ':') : NULL;
	if (colon) {
		*place = *colon = 0;
		frame.file = profile_string(profile, place + strlen(" ("));
		frame.line = MAX(strtol(colon + 1, NULL, 10), 0);
	}
	struct profile_function function = imported_function(profile, NO_ID, skip_blanks(line));
	function.file = frame.file;
	frame.function = profile_function(profile, function);
	*map_slot(&import->java_locations, address) = profile_location(
	        profile, (struct profile_location){NO_ID, profile_frame(profile, frame), UNKNOWN});
}

/* Early Go wrote no mappings, and its programs lay at their link-time addresses. */
static void map_program_in_place(struct import *import)
{
	struct raw_mapping mapping = {.pid = NO_ID, .end = UINT64_MAX, .path = "[program]"};
	const struct binary *binary = find_object(&import->source, &mapping)->binary;
	if (!binary) {
		converter_map(import->converter, &mapping);
		return;
	}
	vec_each (segment, &binary->segments) {
		mapping.start = segment->address;
		mapping.end = segment->address + segment->file_size;
		mapping.offset = segment->offset;
		if (segment->type == PT_LOAD && (segment->flags & PF_X) && binary->type == ET_EXEC)
			converter_map(import->converter, &mapping);
	}
}

static void read_text(struct import *import, const struct header *header)
{
	struct cursor in = header->records, addresses;
	size_t offset = in.position;
	for (uint64_t count; next_record(&in, header->word_size, &count, &addresses);)
		offset = in.position;
	import->profile->run.unfinished = in.failed;
	if (in.failed)
		profile_note(import->profile,
		             "the file is truncated or damaged at offset %zu, before its list of "
		             "binaries; gperftools ends it only when the program exits normally",
		             offset);
	AUTO(lines_deinit) struct lines lines = lines_over(cursor_bytes(&in, cursor_left(&in)));
	for (char *line; (line = lines_next(&lines));)
		(header->language == LANGUAGE_JAVA ? read_java_name
		                                   : read_mapping)(import, skip_blanks(line));
	if (!import->program && header->language != LANGUAGE_JAVA)
		map_program_in_place(import);
}

static uint32_t java_stack(struct import *import, struct cursor addresses, size_t word_size)
{
	AUTO(vec_deinit) id_vec locations = {0};
	while (cursor_left(&addresses)) {
		uint32_t known =
		        map_get(&import->java_locations, cursor_uint(&addresses, word_size));
		vec_push(&locations,
		         known != NO_ID ? known : imported_location(import->profile, NO_ID, NULL));
	}
	return imported_stack(import->profile, NO_ID, &locations);
}

/*
 * Old versions leave the sampled address in the stack twice, or leave the return from the signal,
 * which is the aligned start of a function in libpthread.
 */
static bool is_artefact(struct import *import, uint64_t sampled, uint64_t second)
{
	const struct process *process = tasks_process(&import->converter->tasks, NO_ID);
	const struct mapping *mapping = space_find(&process->space, second);
	const char *name = mapping ? path_name(mapping->object->path) : "";
	return second == sampled ||
	       (starts_with(name, "libpthread") &&
	        mapping != space_find(&process->space, sampled) && second % 16 == 0);
}

static uint32_t native_stack(struct import *import, struct cursor addresses, size_t word_size)
{
	AUTO(vec_deinit) VEC(struct raw_frame) frames = {0};
	while (cursor_left(&addresses)) {
		uint64_t address = cursor_uint(&addresses, word_size);
		if (frames.count != 1 || !is_artefact(import, frames.at[0].address, address))
			vec_push(&frames, {.address = address, .is_return = frames.count > 0});
	}
	struct raw_sample sample = {
	        .task = {NO_ID, NO_ID},
	        .frames = frames.at,
	        .frame_count = frames.count,
	        .frames_are_whole = frames.count < DEPTH_LIMIT,
	};
	return converter_stack(import->converter, sample.task,
	                       converter_walk(import->converter, &sample));
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	struct header header = {0};
	read_header(file, &header);
	AUTO(import_deinit)
	struct import import = {
	        {.find = find_object}, options, profile, binaries_create(options, profile)};
	import.converter = converter_create(profile, &import.source);
	read_text(&import, &header);

	struct profile_sample sample = {.time = UNKNOWN, .thread = NO_ID};
	sample.event = profile_add_event(profile, "cpu", "nanoseconds");
	profile->events.at[sample.event].period = header.period_ns;
	struct cursor in = header.records, addresses;
	for (size_t offset = in.position;
	     next_record(&in, header.word_size, &sample.count, &addresses); offset = in.position) {
		if (__builtin_mul_overflow(sample.count, header.period_ns, &sample.weight))
			return error_new("offset %zu: a record's count is damaged", offset);
		if (!sample.count)
			continue;
		sample.stack = (header.language == LANGUAGE_JAVA ? java_stack : native_stack)(
		        &import, addresses, header.word_size);
		profile_add_sample(profile, sample);
	}
	converter_settle(import.converter, true);
	binaries_add_notes(import.binaries);
	return NULL;
}

static bool recognises(struct bytes file)
{
	struct header header;
	return read_header(file, &header);
}

const struct reader read_gperftools = {"gperftools", READER_BY_MAGIC, recognises, read_file};
