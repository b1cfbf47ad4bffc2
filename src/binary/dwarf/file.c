#include "binary/dwarf/file.h"

#include "base/sorted.h"

enum { REREAD_LIMIT = 256, REREAD_ALLOWANCE = 1 << 20 };

static const char *const section_names[DEBUG_SECTION_COUNT] = {
        [DEBUG_INFO] = ".debug_info",         [DEBUG_ABBREV] = ".debug_abbrev",
        [DEBUG_STR] = ".debug_str",           [DEBUG_STR_OFFSETS] = ".debug_str_offsets",
        [DEBUG_RNGLISTS] = ".debug_rnglists", [DEBUG_CU_INDEX] = ".debug_cu_index",
        [DEBUG_LINE_STR] = ".debug_line_str", [DEBUG_ADDR] = ".debug_addr",
        [DEBUG_LINE] = ".debug_line",         [DEBUG_RANGES] = ".debug_ranges",
        [DEBUG_ARANGES] = ".debug_aranges",
};

void dw_reader_init(struct dw_reader *reader, const struct binary *binary,
                    const struct debug_search *search, struct interner *notes)
{
	*reader = (struct dw_reader){.search = search, .notes = notes};
	reader->main = dw_file_create(reader, binary, false);
	if (search->detail != DETAIL_FUNCTIONS)
		reader->main->info_job = section_job_start(binary, section_names[DEBUG_INFO]);
}

static void file_deinit(struct dw_file *file)
{
	if (file->info_job)
		error_destroy(section_job_finish(file->info_job, &file->sections[DEBUG_INFO].data));
	for (size_t i = 0; i < DEBUG_SECTION_COUNT; i++)
		section_data_deinit(&file->sections[i].data);
	vec_deinit(&file->unit_starts);
	map_deinit(&file->units);
	map_deinit(&file->abbrevs);
	map_deinit(&file->line_tables);
	map_deinit(&file->scopes);
	map_deinit(&file->qualified_names);
	vec_deinit(&file->parsed);
}

void dw_reader_deinit(struct dw_reader *reader)
{
	vec_each (file, &reader->files)
		file_deinit(*file);
	vec_each (binary, &reader->opened)
		binary_destroy(*binary);
	vec_deinit(&reader->files);
	vec_deinit(&reader->opened);
	vec_deinit(&reader->packages);
	source_paths_deinit(&reader->paths);
	arena_deinit(&reader->arena);
}

struct dw_file *dw_file_create(struct dw_reader *reader, const struct binary *binary, bool split)
{
	struct dw_file *file = arena_alloc(&reader->arena, sizeof(*file));
	file->reader = reader;
	file->binary = binary;
	file->split = split;
	vec_push(&reader->files, file);
	return file;
}

struct dw_file *dw_file_adopt(struct dw_reader *reader, struct binary *binary, bool split)
{
	if (!binary)
		return NULL;
	/* A program may have more .dwo files than a process may have descriptors. */
	if (binary->fd >= 0)
		close(take_fd(&binary->fd));
	vec_push(&reader->opened, binary);
	return dw_file_create(reader, binary, split);
}

struct dw_file *dw_file_supplement(struct dw_file *file)
{
	struct dw_reader *reader = file->reader;
	if (file == reader->main && !file->supplement_sought) {
		file->supplement_sought = true;
		struct binary *found =
		        debug_file_find_supplement(file->binary, reader->search, reader->notes);
		file->supplement = dw_file_adopt(reader, found, false);
	}
	return file->supplement;
}

static void note_damage(struct dw_reader *reader, const char *cause)
{
	if (!reader->damage_noted)
		intern_printf(reader->notes, "%s; source lines and inlined frames may be missing",
		              cause);
	reader->damage_noted = true;
}

static struct error *read_section(struct dw_file *file, enum dw_section section)
{
	bool suffixed = file->split && section != DEBUG_CU_INDEX;
	AUTO(free) char *name = mem_printf("%s%s", section_names[section], suffixed ? ".dwo" : "");
	file->sections[section].loaded = true;
	if (section == DEBUG_INFO && file->info_job)
		return section_job_finish(TAKE(file->info_job), &file->sections[section].data);
	return section_data_load(file->binary, name, &file->sections[section].data);
}

static void load_section(struct dw_file *file, enum dw_section section)
{
	AUTO(error_destroy) struct error *error = read_section(file, section);
	if (error)
		note_damage(file->reader, error->message);
}

void dw_file_load(struct dw_file *file, enum dw_section section)
{
	/* Rather than wait for the job, unpack the sections that will be needed next. */
	for (size_t i = 0; section == DEBUG_INFO && file->info_job && i < DEBUG_SECTION_COUNT; i++)
		if (i != DEBUG_INFO && !file->sections[i].loaded)
			load_section(file, i);
	load_section(file, section);
}

void dw_file_damaged(struct dw_file *file, enum dw_section section)
{
	if (file->reader->damage_noted)
		return;
	AUTO(free)
	char *cause = mem_printf("%s: its debug information is damaged (%s)", file->binary->path,
	                         section_names[section]);
	note_damage(file->reader, cause);
}

bool dw_file_afford(struct dw_file *file, enum dw_section section, uint64_t bytes)
{
	uint64_t size = file->sections[section].data.bytes.size;
	file->sections[section].bytes_parsed += bytes;
	if (file->sections[section].bytes_parsed <= size * REREAD_LIMIT + REREAD_ALLOWANCE)
		return true;
	dw_file_damaged(file, section);
	return false;
}

void *dw_file_recall(const struct dw_file *file, const struct map *map, uint64_t key)
{
	uint32_t id = map_get(map, key);
	return id == NO_ID ? NULL : file->parsed.at[id];
}

void *dw_file_remember(struct dw_file *file, struct map *map, uint64_t key, size_t size)
{
	void *object = arena_alloc(&file->reader->arena, size);
	*map_slot(map, key) = file->parsed.count;
	vec_push(&file->parsed, object);
	return object;
}

struct cursor dw_read_contents(struct cursor *in, uint8_t *offset_size)
{
	uint64_t length = cursor_u32(in);
	*offset_size = length == UINT32_MAX ? 8 : 4;
	if (length == UINT32_MAX)
		length = cursor_u64(in);
	struct cursor contents = *in;
	cursor_skip(in, length);
	contents.size = in->position;
	if (in->failed)
		cursor_fail(&contents);
	return contents;
}

bool dw_is_code(const struct dw_reader *reader, uint64_t address)
{
	return vec_covering(&reader->main->binary->code, address);
}
