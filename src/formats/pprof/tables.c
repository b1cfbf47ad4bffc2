#include "formats/pprof/tables.h"

#include "base/limits.h"
#include "base/lines.h"
#include "formats/imported.h"
#include "process/describe.h"

enum { BUILD_ID_LIMIT = 64 };

struct error *pprof_damage(const struct pprof_tables *tables, struct bytes message,
                           const char *what)
{
	if (tables->is_cut)
		return error_new("it is truncated or damaged at offset %zu, before the tables that "
		                 "give its samples their meaning",
		                 tables->whole_size);
	return error_new("offset %td: %s", message.at - tables->file.at, what);
}

static struct error *add_message(struct pprof_tables *tables, const struct proto_field *field)
{
	message_vec *messages = &tables->messages[field->number];
	if (field->number >= PROFILE_MAPPING && field->number <= PROFILE_FUNCTION) {
		struct proto_numbers numbers;
		if (!proto_read_numbers(field->bytes, &numbers))
			return pprof_damage(tables, field->bytes, "a row of a table is damaged");
		*map_slot(&tables->ids[field->number], numbers.of[ROW_ID]) = messages->count;
	}
	vec_push(messages, field->bytes);
	return NULL;
}

struct error *pprof_tables_load(struct pprof_tables *tables, const struct read_options *options)
{
	tables->binaries = binaries_create(options, tables->profile);
	tables->ran_by_ns = options->modified_ns;
	struct cursor in = cursor_over(tables->file, false);
	for (struct proto_field field; proto_next(&in, &field); tables->whole_size = in.position) {
		if (field.number >= FIELD_LIMIT)
			continue;
		if (field.is_bytes)
			TRY(add_message(tables, &field));
		else
			tables->numbers.of[field.number] = field.value;
	}
	tables->is_cut = in.failed;
	vec_grow(&tables->locations, tables->messages[PROFILE_LOCATION].count, 0xff);
	return NULL;
}

void pprof_tables_deinit(struct pprof_tables *tables)
{
	if (tables->binaries)
		binaries_destroy(tables->binaries);
	for (size_t i = 0; i < FIELD_LIMIT; i++) {
		vec_deinit(&tables->messages[i]);
		map_deinit(&tables->ids[i]);
	}
	interner_deinit(&tables->strings);
	vec_deinit(&tables->locations);
	map_deinit(&tables->function_ids);
	vec_deinit(&tables->functions);
}

bool pprof_uses_too_much_text(const struct pprof_tables *tables)
{
	return tables->text_used > unpacked_limit(tables->file.size);
}

const char *pprof_string(struct pprof_tables *tables, uint64_t index)
{
	const message_vec *strings = &tables->messages[PROFILE_STRING];
	tables->lacks_strings |= index && index >= strings->count;
	if (index >= strings->count || !strings->at[index].size)
		return NULL;
	struct bytes text = strings->at[index];
	tables->text_used += text.size;
	if (pprof_uses_too_much_text(tables))
		return NULL;
	return interned(&tables->strings,
	                intern_bytes(&tables->strings, (const char *)text.at, text.size));
}

static bool find_row(const struct pprof_tables *tables, unsigned table, uint64_t id,
                     struct proto_numbers *ret)
{
	uint32_t place = map_get(&tables->ids[table], id);
	return place != NO_ID && proto_read_numbers(tables->messages[table].at[place], ret);
}

static struct profile_function function_row(struct pprof_tables *tables,
                                            const struct proto_numbers *function)
{
	struct profile *profile = tables->profile;
	const char *name = pprof_string(tables, function->of[FUNCTION_NAME]);
	const char *symbol = pprof_string(tables, function->of[FUNCTION_SYMBOL]);
	if (!name)
		name = symbol ? symbol : "[unknown]";
	struct profile_function row = imported_function(profile, NO_ID, name);
	if (symbol)
		row.symbol = profile_string(profile, symbol);
	row.file = profile_string(profile, pprof_string(tables, function->of[FUNCTION_FILE]));
	row.line = function->of[FUNCTION_LINE];
	return row;
}

/* A function has many lines, and its name is demangled only once. NULL if it is missing. */
static const struct profile_function *find_function(struct pprof_tables *tables, uint64_t id)
{
	uint32_t *place = map_slot(&tables->function_ids, id);
	struct proto_numbers numbers;
	if (*place == NO_ID && find_row(tables, PROFILE_FUNCTION, id, &numbers)) {
		*place = tables->functions.count;
		vec_push(&tables->functions, function_row(tables, &numbers));
	}
	return *place == NO_ID ? NULL : &tables->functions.at[*place];
}

/* The last line is of the function that holds the code, and those before it are inlined. */
static bool add_frames(struct pprof_tables *tables, const message_vec *lines,
                       struct profile_location *row)
{
	for (size_t i = lines->count; i-- > 0;) {
		struct proto_numbers line;
		const struct profile_function *known =
		        proto_read_numbers(lines->at[i], &line)
		                ? find_function(tables, line.of[LINE_FUNCTION])
		                : NULL;
		if (!known)
			return false;
		struct profile_function function = *known;
		function.binary = row->binary;
		function.inlined = row->frame != NO_ID;
		struct profile_frame frame = {profile_function(tables->profile, function),
		                              function.file, line.of[LINE_NUMBER], row->frame};
		row->frame = profile_frame(tables->profile, frame);
	}
	return true;
}

/* Go's own build ids are not hexadecimal, and give nothing. */
static struct bytes parse_build_id(const char *text, uint8_t *room)
{
	size_t size = 0;
	for (; text && text[0] && text[1] && size < BUILD_ID_LIMIT; text += 2) {
		char digits[] = {text[0], text[1], 0}, *rest = digits;
		uint64_t byte;
		if (!scan_number(&rest, 16, &byte) || *rest)
			return (struct bytes){0};
		room[size++] = byte;
	}
	return (struct bytes){room, size};
}

/* By pprof's convention, a mapping of everything says that the addresses are link-time ones. */
static bool has_link_time_addresses(const struct proto_numbers *mapping)
{
	uint64_t limit = mapping->of[MAPPING_LIMIT];
	return !mapping->of[MAPPING_START] && !mapping->of[MAPPING_OFFSET] &&
	       (!limit || limit == UINT64_MAX);
}

static struct profile_location locate(struct pprof_tables *tables,
                                      const struct proto_numbers *mapping, uint64_t address)
{
	uint8_t room[BUILD_ID_LIMIT];
	const char *path = pprof_string(tables, mapping->of[MAPPING_FILE]);
	struct binary_claim claim = {
	        .path = path ? path : "[unknown]",
	        .build_id =
	                parse_build_id(pprof_string(tables, mapping->of[MAPPING_BUILD_ID]), room),
	        .ran_by_ns = tables->ran_by_ns,
	        .is_program = !mapping->of[ROW_ID] ||
	                      map_get(&tables->ids[PROFILE_MAPPING], mapping->of[ROW_ID]) == 0,
	};
	struct object *object = binaries_find(tables->binaries, &claim);
	struct profile_location row = {object_profile_binary(object, tables->profile), NO_ID,
	                               UNKNOWN};
	struct elf_addr in_binary = {address};
	uint64_t offset = address - mapping->of[MAPPING_START] + mapping->of[MAPPING_OFFSET];
	if (!object->binary || (!has_link_time_addresses(mapping) &&
	                        !binary_offset_to_address(object->binary, offset, &in_binary)))
		return row;
	AUTO(vec_deinit) described_vec frames = {0};
	describe_address(binaries_resolver(tables->binaries, object), in_binary, &frames);
	row.frame = describe_add_frames(tables->profile, row.binary, frames.at, frames.count);
	row.address = in_binary.value;
	return row;
}

static struct error *add_location(struct pprof_tables *tables, struct bytes message, uint32_t *ret)
{
	struct proto_numbers location, mapping = {0};
	proto_read_numbers(message, &location);
	uint64_t address = location.of[LOCATION_ADDRESS],
	         mapping_id = location.of[LOCATION_MAPPING];
	if (mapping_id && !find_row(tables, PROFILE_MAPPING, mapping_id, &mapping))
		return pprof_damage(tables, message, "a location's mapping is missing");
	AUTO(vec_deinit) message_vec lines = {0};
	struct cursor in = cursor_over(message, false);
	for (struct proto_field field; proto_next(&in, &field);)
		if (field.number == LOCATION_LINE)
			vec_push(&lines, field.bytes);

	struct profile_location row = {NO_ID, NO_ID, UNKNOWN};
	const char *path = pprof_string(tables, mapping.of[MAPPING_FILE]);
	if (!lines.count && address) {
		row = locate(tables, &mapping, address);
	} else if (path) {
		row.binary = profile_binary_named(
		        tables->profile, path, pprof_string(tables, mapping.of[MAPPING_BUILD_ID]));
		row.address = address && has_link_time_addresses(&mapping) ? address : UNKNOWN;
	}
	if (!add_frames(tables, &lines, &row))
		return pprof_damage(tables, message, "a location's function is missing");
	*ret = profile_location(tables->profile, row);
	return NULL;
}

struct error *pprof_location(struct pprof_tables *tables, struct bytes sample, uint64_t id,
                             uint32_t *ret)
{
	uint32_t place = map_get(&tables->ids[PROFILE_LOCATION], id);
	if (place == NO_ID)
		return pprof_damage(tables, sample, "a sample's location is missing");
	if (tables->locations.at[place] == NO_ID)
		TRY(add_location(tables, tables->messages[PROFILE_LOCATION].at[place],
		                 &tables->locations.at[place]));
	*ret = tables->locations.at[place];
	return NULL;
}
