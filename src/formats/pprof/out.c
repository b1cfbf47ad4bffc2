#include "formats/pprof/out.h"

#include <libdeflate.h>

#include "base/file.h"
#include "base/text.h"

enum { COMPRESSION_LEVEL = 3, MEMBER_SIZE = 32 << 20 };

static void put_gzip_member(struct pprof_out *out)
{
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(COMPRESSION_LEVEL);
	if (!compressor)
		mem_exhausted();
	size_t room = libdeflate_gzip_compress_bound(compressor, out->file.count);
	AUTO(free) uint8_t *packed = mem_resize(NULL, room, 1);
	size_t size =
	        libdeflate_gzip_compress(compressor, out->file.at, out->file.count, packed, room);
	fwrite(packed, 1, size, out->stream);
	libdeflate_free_compressor(compressor);
	out->file.count = 0;
}

/* Each sample spells out its stack, so the file can be far larger than the profile. */
void pprof_out_add(struct pprof_out *out, unsigned field)
{
	if (out->file.count >= MEMBER_SIZE)
		put_gzip_member(out);
	proto_add_part(&out->file, field, &out->message);
}

uint64_t pprof_out_string(struct pprof_out *out, const char *text)
{
	return intern(&out->strings, text ? text : "");
}

uint64_t pprof_out_text(struct pprof_out *out, uint32_t id)
{
	return pprof_out_string(out, profile_text(out->profile, id));
}

static uint64_t file_id(uint32_t id)
{
	return id == NO_ID ? 0 : (uint64_t)id + 1;
}

/* Beyond the profile's locations come one for a cut, then one for each function that has calls. */
static uint64_t cut_location(const struct profile *profile)
{
	return profile->locations.count + 1;
}

static void add_line(struct pprof_out *out, uint64_t function, uint32_t line)
{
	proto_add_number(&out->part, LINE_FUNCTION, function);
	proto_add_number(&out->part, LINE_NUMBER, line);
	proto_add_part(&out->message, LOCATION_LINE, &out->part);
}

/* pprof keeps the file with the function, so a function has a row for each file of its lines. */
static uint64_t function_id(struct pprof_out *out, uint32_t function, uint32_t file)
{
	uint32_t *id = map_slot(&out->functions, pair_key(function, file));
	if (*id == NO_ID)
		*id = out->functions.entries.count;
	return *id;
}

/* Its lines have been added already. */
static void end_location(struct pprof_out *out, uint64_t id, uint32_t binary, uint64_t address)
{
	proto_add_number(&out->message, ROW_ID, id);
	proto_add_number(&out->message, LOCATION_MAPPING, file_id(binary));
	proto_add_number(&out->message, LOCATION_ADDRESS, or_zero(address));
	pprof_out_add(out, PROFILE_LOCATION);
}

static void add_locations(struct pprof_out *out)
{
	const struct profile *profile = out->profile;
	vec_each (location, &profile->locations) {
		for (uint32_t id = location->frame; id != NO_ID;
		     id = profile->frames.at[id].outer) {
			const struct profile_frame *frame = &profile->frames.at[id];
			uint32_t file = frame->file != NO_ID
			                        ? frame->file
			                        : profile->functions.at[frame->function].file;
			if (!out->no_inline || frame->outer == NO_ID)
				add_line(out, function_id(out, frame->function, file), frame->line);
		}
		end_location(out, location - profile->locations.at + 1, location->binary,
		             location->address);
	}
	add_line(out, function_id(out, NO_ID, NO_ID), 0);
	end_location(out, cut_location(profile), NO_ID, UNKNOWN);
}

uint64_t pprof_out_entry(struct pprof_out *out, uint32_t function)
{
	uint64_t id = cut_location(out->profile) + file_id(function);
	uint32_t *written = map_slot(&out->call_locations, function);
	if (*written == NO_ID) {
		const struct profile_function *row = &out->profile->functions.at[function];
		add_line(out, function_id(out, function, row->file), row->line);
		end_location(out, id, row->binary, row->address);
		*written = true;
	}
	return id;
}

static void add_functions(struct pprof_out *out)
{
	struct buffer *message = &out->message;
	vec_each (entry, &out->functions.entries) {
		uint32_t id = entry->key >> 32, file = entry->key;
		proto_add_number(message, ROW_ID, entry->value);
		if (id == NO_ID) {
			proto_add_number(message, FUNCTION_NAME, pprof_out_string(out, PPROF_CUT));
		} else {
			const struct profile_function *row = &out->profile->functions.at[id];
			proto_add_number(message, FUNCTION_NAME, pprof_out_text(out, row->name));
			proto_add_number(message, FUNCTION_SYMBOL,
			                 pprof_out_text(out, row->symbol));
			proto_add_number(message, FUNCTION_FILE, pprof_out_text(out, file));
			proto_add_number(message, FUNCTION_LINE, file == row->file ? row->line : 0);
		}
		pprof_out_add(out, PROFILE_FUNCTION);
	}
}

/* pprof takes the first mapping for the program's. The profile does not say which that is. */
static size_t find_program(const struct profile *profile)
{
	for (size_t id = 0; id < profile->binaries.count; id++) {
		const char *path = profile_text(profile, profile->binaries.at[id].path);
		if (path && *path != '[' && !file_is_library(path))
			return id;
	}
	return 0;
}

/* A mapping of everything tells pprof that addresses are link-time ones. */
static void add_mappings(struct pprof_out *out)
{
	const struct profile *profile = out->profile;
	struct buffer *message = &out->message;
	for (size_t i = 0, first = find_program(profile); i < profile->binaries.count; i++) {
		uint32_t id = (first + i) % profile->binaries.count;
		const struct profile_binary *binary = &profile->binaries.at[id];
		proto_add_number(message, ROW_ID, file_id(id));
		proto_add_number(message, MAPPING_LIMIT, UINT64_MAX);
		proto_add_number(message, MAPPING_FILE, pprof_out_text(out, binary->path));
		proto_add_number(message, MAPPING_BUILD_ID, pprof_out_text(out, binary->build_id));
		/* Or else pprof would name the code again, by its own rules. */
		for (unsigned has = MAPPING_HAS_FUNCTIONS; has <= MAPPING_HAS_INLINES; has++)
			proto_add_number(message, has, true);
		pprof_out_add(out, PROFILE_MAPPING);
	}
}

/* Strings of protocol buffers must be UTF-8, and pprof prints them to a terminal. */
static void add_strings(struct pprof_out *out)
{
	vec_each (text, &out->strings.strings) {
		text_add_printable(&out->message, *text);
		pprof_out_add(out, PROFILE_STRING);
	}
}

uint64_t pprof_out_location(const struct pprof_out *out, uint32_t location)
{
	return location == NO_ID ? cut_location(out->profile) : file_id(location);
}

void pprof_out_init(struct pprof_out *out, const struct profile *profile, bool no_inline,
                    FILE *stream)
{
	*out = (struct pprof_out){profile, no_inline, stream};
	pprof_out_string(out, "");
}

void pprof_out_finish(struct pprof_out *out)
{
	add_mappings(out);
	add_locations(out);
	add_functions(out);
	add_strings(out);
	put_gzip_member(out);
}

void pprof_out_deinit(struct pprof_out *out)
{
	vec_deinit(&out->file);
	vec_deinit(&out->message);
	vec_deinit(&out->part);
	interner_deinit(&out->strings);
	map_deinit(&out->functions);
	map_deinit(&out->call_locations);
}
