#include "formats/firefox/tables.h"

enum { RESOURCE_LIBRARY = 1 };

/* Writes `value` for each entry of the map; in it, `key` is the entry's key. */
#define PUT_COLUMN(json, name, map, put, value)                             \
	do {                                                                \
		json_begin_array(json, name);                               \
		vec_each (entry_, &(map)->entries) {                        \
			__attribute__((unused)) uint32_t key = entry_->key; \
			put(json, NULL, value);                             \
		}                                                           \
		json_end_array(json);                                       \
	} while (0)

static uint32_t row_of(struct map *map, uint64_t key)
{
	uint32_t *row = map_slot(map, key);
	if (*row == NO_ID)
		*row = map->entries.count - 1;
	return *row;
}

/* A stack's prefix must come before it. */
uint32_t firefox_tables_stack(struct firefox_tables *tables, uint32_t node)
{
	AUTO(vec_deinit) id_vec missing = {0};
	for (uint32_t id = node; id != TREE_ROOT && map_get(&tables->stacks, id) == NO_ID;
	     id = tables->tree->nodes.at[id].parent)
		vec_push(&missing, id);
	while (missing.count)
		row_of(&tables->stacks, missing.at[--missing.count]);
	return map_get(&tables->stacks, node);
}

static uint64_t line_or_null(uint32_t line)
{
	return line ? line : UNKNOWN;
}

static uint64_t string_of(struct firefox_tables *tables, const char *text)
{
	return widen_id(intern(&tables->strings, text));
}

static enum firefox_category category_of(const struct groups *lines, uint32_t group)
{
	const char *path = group_binary(lines, group);
	if (group == lines->cut || group == lines->unknown)
		return CATEGORY_OTHER;
	bool is_kernel = path && *path == '[' && !equal(path, "[vdso]") && !equal(path, "[jit]") &&
	                 !equal(path, "[unmapped]");
	return is_kernel ? CATEGORY_KERNEL : CATEGORY_USER;
}

static void begin_table(struct json *json, const char *key, const struct map *rows)
{
	json_begin_object(json, key);
	json_uint(json, "length", rows->entries.count);
}

static void put_stacks(struct firefox_tables *tables, struct json *json)
{
	const struct tree_node *nodes = tables->tree->nodes.at;
	const struct map *rows = &tables->stacks;
	begin_table(json, "stackTable", rows);
	PUT_COLUMN(json, "prefix", rows, json_uint, widen_id(map_get(rows, nodes[key].parent)));
	PUT_COLUMN(json, "frame", rows, json_uint, row_of(&tables->frames, nodes[key].group));
	PUT_COLUMN(json, "category", rows, json_uint, category_of(tables->lines, nodes[key].group));
	PUT_COLUMN(json, "subcategory", rows, json_uint, 0);
	json_end_object(json);
}

/* A function is known by the first of its lines that the thread has. */
static uint32_t function_of(struct firefox_tables *tables, uint32_t group)
{
	uint32_t function = tables->lines->all.at[group].function;
	if (function != NO_ID) {
		uint32_t *first = map_slot(&tables->first_lines, function);
		group = *first = *first == NO_ID ? group : *first;
	}
	return row_of(&tables->functions, group);
}

static void put_frames(struct firefox_tables *tables, struct json *json)
{
	const struct groups *lines = tables->lines;
	const struct map *rows = &tables->frames;
	begin_table(json, "frameTable", rows);
	PUT_COLUMN(json, "func", rows, json_uint, function_of(tables, key));
	PUT_COLUMN(json, "line", rows, json_uint, line_or_null(lines->all.at[key].line));
	PUT_COLUMN(json, "category", rows, json_uint, category_of(lines, key));
	PUT_COLUMN(json, "subcategory", rows, json_uint, 0);
	PUT_COLUMN(json, "inlineDepth", rows, json_uint, 0);
	PUT_COLUMN(json, "address", rows, json_double, -1);
	static const char *const unused[] = {"column", "nativeSymbol", "innerWindowID",
	                                     "implementation"};
	for (size_t i = 0; i < COUNT_OF(unused); i++)
		PUT_COLUMN(json, unused[i], rows, json_uint, UNKNOWN);
	json_end_object(json);
}

static double resource_of(struct firefox_tables *tables, uint32_t group)
{
	uint32_t binary = tables->lines->all.at[group].binary;
	return binary == NO_ID ? -1.0 : row_of(&tables->resources, binary);
}

static const char *file_of(const struct groups *lines, uint32_t group)
{
	const struct profile_function *function = group_function(lines, group);
	return profile_text(lines->profile, function && function->file != NO_ID
	                                            ? function->file
	                                            : lines->all.at[group].file);
}

static void put_functions(struct firefox_tables *tables, struct json *json)
{
	const struct groups *lines = tables->lines;
	const struct map *rows = &tables->functions;
	begin_table(json, "funcTable", rows);
	PUT_COLUMN(json, "name", rows, json_uint, string_of(tables, lines->all.at[key].name));
	PUT_COLUMN(json, "resource", rows, json_double, resource_of(tables, key));
	PUT_COLUMN(json, "fileName", rows, json_uint, string_of(tables, file_of(lines, key)));
	PUT_COLUMN(json, "lineNumber", rows, json_uint, UNKNOWN);
	PUT_COLUMN(json, "columnNumber", rows, json_uint, UNKNOWN);
	PUT_COLUMN(json, "isJS", rows, json_bool, false);
	PUT_COLUMN(json, "relevantForJS", rows, json_bool, false);
	json_end_object(json);
}

static void put_resources(struct firefox_tables *tables, struct json *json)
{
	const struct map *rows = &tables->resources;
	begin_table(json, "resourceTable", rows);
	PUT_COLUMN(json, "lib", rows, json_uint, key);
	PUT_COLUMN(json, "name", rows, json_uint,
	           string_of(tables, firefox_library_name(tables->lines->profile, key)));
	PUT_COLUMN(json, "host", rows, json_uint, UNKNOWN);
	PUT_COLUMN(json, "type", rows, json_uint, RESOURCE_LIBRARY);
	json_end_object(json);
}

const char *firefox_library_name(const struct profile *profile, uint32_t binary)
{
	const char *path = profile_text(profile, profile->binaries.at[binary].path);
	return path ? path_name(path) : "";
}

static void put_empty(struct json *json, const char *key, const char *const *columns)
{
	begin_table(json, key, &(struct map){0});
	for (; *columns; columns++) {
		json_begin_array(json, *columns);
		json_end_array(json);
	}
	json_end_object(json);
}

/* Each table adds the rows that it refers to in the next. */
void firefox_tables_put(struct firefox_tables *tables, struct json *json)
{
	put_stacks(tables, json);
	put_frames(tables, json);
	put_functions(tables, json);
	put_resources(tables, json);
	put_empty(json, "nativeSymbols",
	          (const char *[]){"address", "functionSize", "libIndex", "name", NULL});
	put_empty(json, "markers",
	          (const char *[]){"category", "data", "endTime", "name", "phase", "startTime",
	                           NULL});
	json_begin_array(json, "stringArray");
	vec_each (text, &tables->strings.strings)
		json_string(json, NULL, *text);
	json_end_array(json);
}

void firefox_tables_deinit(struct firefox_tables *tables)
{
	map_deinit(&tables->stacks);
	map_deinit(&tables->frames);
	map_deinit(&tables->functions);
	map_deinit(&tables->first_lines);
	map_deinit(&tables->resources);
	interner_deinit(&tables->strings);
}
