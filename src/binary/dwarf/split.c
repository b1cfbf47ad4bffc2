#include "binary/dwarf/split.h"

#include "binary/debug_paths.h"

/* A package's .debug_cu_index: a hash table from unit ids to rows of offsets and sizes. */
struct package_index {
	struct cursor in;
	uint32_t version, columns, rows, slots;
};

enum { INDEX_HEADER_SIZE = 16, COLUMN_LIMIT = 64 };

static struct dw_unit *unit_with_id(struct dw_file *file, uint64_t id)
{
	dw_units_count(file, UINT64_MAX);
	vec_each (start, &file->unit_starts) {
		struct dw_unit *unit = dw_unit_at(file, *start);
		if (unit->tag == DW_TAG_compile_unit && unit->dwo_id == id)
			return unit;
	}
	return NULL;
}

static uint64_t index_item(struct package_index *index, uint64_t table, uint64_t i, size_t size)
{
	cursor_seek(&index->in, INDEX_HEADER_SIZE + table + i * size);
	return cursor_uint(&index->in, size);
}

/* Rows count from 1; 0 means that the unit is absent. */
static uint64_t index_row(struct package_index *index, uint64_t id)
{
	uint64_t mask = index->slots - 1, slot = id & mask, step = (id >> 32 & mask) | 1;
	for (uint32_t tries = 0; tries < index->slots; tries++, slot = (slot + step) & mask) {
		uint64_t row = index_item(index, 8 * (uint64_t)index->slots, slot, 4);
		if (!row || index_item(index, 0, slot, 8) == id)
			return row <= index->rows ? row : 0;
	}
	return 0;
}

static enum dw_section section_of_column(uint32_t version, uint64_t kind)
{
	switch (kind) {
	case DW_SECT_INFO:
		return DEBUG_INFO;
	case DW_SECT_ABBREV:
		return DEBUG_ABBREV;
	case DW_SECT_STR_OFFSETS:
		return DEBUG_STR_OFFSETS;
	default:
		return kind == DW_SECT_RNGLISTS && version != 2 ? DEBUG_RNGLISTS
		                                                : DEBUG_SECTION_COUNT;
	}
}

/* One unit's parts of the package's sections, which read just as its .dwo file would. */
static struct dw_file *share_of(struct dw_file *package, struct package_index *index, uint64_t row)
{
	struct dw_file *share = dw_file_create(package->reader, package->binary, true);
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		share->sections[i].loaded = true;
	struct cursor strings = dw_file_cursor(package, DEBUG_STR, 0);
	share->sections[DEBUG_STR].data.bytes = cursor_bytes(&strings, strings.size);

	uint64_t tables = 12 * (uint64_t)index->slots;
	for (uint64_t column = 0; column < index->columns; column++) {
		enum dw_section section =
		        section_of_column(index->version, index_item(index, tables, column, 4));
		if (section == DEBUG_SECTION_COUNT)
			continue;
		uint64_t cell = row * index->columns + column;
		uint64_t size_cell = cell + (uint64_t)index->rows * index->columns;
		struct cursor in =
		        dw_file_cursor(package, section, index_item(index, tables, cell, 4));
		share->sections[section].data.bytes =
		        cursor_bytes(&in, index_item(index, tables, size_cell, 4));
	}
	return share;
}

static struct dw_unit *unit_in_package(struct dw_file *package, uint64_t id)
{
	struct package_index index = {.in = dw_file_cursor(package, DEBUG_CU_INDEX, 0)};
	index.version = cursor_u32(&index.in);
	index.columns = cursor_u32(&index.in);
	index.rows = cursor_u32(&index.in);
	index.slots = cursor_u32(&index.in);
	uint64_t row = index.columns <= COLUMN_LIMIT ? index_row(&index, id) : 0;
	return row ? unit_with_id(share_of(package, &index, row), id) : NULL;
}

static struct dw_file *open_split_file(struct dw_reader *reader, const char *path)
{
	struct binary *binary = NULL;
	error_destroy(binary_open(path, &binary));
	return dw_file_adopt(reader, binary, true);
}

static void add_package_paths(struct debug_paths *paths, const char *binary_path)
{
	debug_paths_beside(paths, binary_path, "%s.dwp", path_name(binary_path));
	AUTO(free) char *target = realpath(binary_path, NULL);
	if (target)
		debug_paths_add(paths, "%s.dwp", target);
}

/* A package has no mark of its binary; only holding a wanted unit shows that it is the one. */
static struct dw_unit *find_in_package(struct dw_reader *reader, uint64_t id)
{
	if (!reader->packages_sought) {
		reader->packages_sought = true;
		AUTO(debug_paths_deinit) struct debug_paths paths = {.root = reader->search->root};
		if (reader->search->binary_path)
			add_package_paths(&paths, reader->search->binary_path);
		add_package_paths(&paths, reader->main->binary->path);
		vec_each (path, &paths.tried.strings) {
			struct dw_file *package = open_split_file(reader, *path);
			if (package)
				vec_push(&reader->packages, package);
		}
	}
	vec_each (package, &reader->packages) {
		struct dw_unit *unit = unit_in_package(*package, id);
		if (unit)
			return unit;
	}
	return NULL;
}

/* With -fdebug-types-section, gcc gives each type a .debug_info.dwo of its own. */
static struct dw_unit *unit_in_object(struct dw_file *file, uint64_t id)
{
	struct dw_unit *unit = unit_with_id(file, id);
	const struct binary *binary = file->binary;
	for (size_t i = binary->sections.count; !unit && i-- > 0;) {
		const struct section *section = &binary->sections.at[i];
		if (!equal(section->name, ".debug_info.dwo"))
			continue;
		struct dw_file *other = dw_file_create(file->reader, binary, true);
		other->sections[DEBUG_INFO].loaded = true;
		error_destroy(
		        section_data_read(binary, section, &other->sections[DEBUG_INFO].data));
		unit = unit_with_id(other, id);
	}
	return unit;
}

static struct dw_unit *find_in_object(const struct dw_unit *skeleton, const char *name, bool *stale)
{
	struct dw_reader *reader = skeleton->file->reader;
	AUTO(debug_paths_deinit) struct debug_paths paths = {.root = reader->search->root};
	const char *folder = dw_string(skeleton, skeleton->comp_dir);
	if (*name == '/' || !folder)
		debug_paths_add(&paths, "%s", name);
	else
		debug_paths_add(&paths, "%s/%s", folder, name);
	const char *neighbours[] = {reader->search->binary_path, reader->main->binary->path};
	for (size_t i = !neighbours[0]; i < COUNT_OF(neighbours); i++) {
		debug_paths_beside(&paths, neighbours[i], "%s", name);
		debug_paths_beside(&paths, neighbours[i], "%s", path_name(name));
	}
	vec_each (path, &paths.tried.strings) {
		struct dw_file *file = open_split_file(reader, *path);
		struct dw_unit *unit = file ? unit_in_object(file, skeleton->dwo_id) : NULL;
		if (unit)
			return unit;
		*stale |= file != NULL;
	}
	return NULL;
}

struct dw_unit *dw_full_unit(struct dw_unit *unit)
{
	if (unit->full)
		return unit->full;
	unit->full = unit;
	const char *name = dw_string(unit, unit->dwo_name);
	if (!name)
		return unit;
	struct dw_reader *reader = unit->file->reader;
	bool stale = false;
	struct dw_unit *split = find_in_package(reader, unit->dwo_id);
	if (!split)
		split = find_in_object(unit, name, &stale);
	if (split) {
		split->skeleton = unit;
		unit->full = split;
	} else if (!reader->missing_split_noted) {
		reader->missing_split_noted = true;
		intern_printf(
		        reader->notes,
		        "%s: %s %s, and no .dwp file holds it; inlined frames are missing for "
		        "that unit and for any others like it",
		        reader->main->binary->path, name,
		        stale ? "is from another build" : "cannot be found");
	}
	return unit->full;
}
