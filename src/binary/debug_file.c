#include "binary/debug_file.h"

#include <libdeflate.h>

#include "binary/compressed.h"
#include "binary/debug_paths.h"
#include "binary/debuginfod.h"

/* What a file must show to be the one that is wanted: the id, or failing that the checksum. */
struct wanted {
	const struct binary *owner;
	struct bytes id;
	bool has_checksum;
	uint32_t checksum;
};

/* A file's reference to another. */
struct link {
	const char *name; /* "" if there is none */
	struct bytes id;
};

bool debug_file_has_dwarf(const struct binary *file)
{
	return section_data_find(file, ".debug_info");
}

static bool has_symbols(const struct binary *file)
{
	const struct section *table = binary_section(file, ".symtab");
	return table && table->bytes.size;
}

static struct cursor section_cursor(const struct binary *file, const char *name)
{
	const struct section *section = binary_section(file, name);
	return binary_cursor(file, section ? section->bytes : (struct bytes){0});
}

/* DWARF 5's link to a supplement. The supplement has one too, with the same id and no name. */
static struct link read_debug_sup(const struct binary *file)
{
	struct cursor in = section_cursor(file, ".debug_sup");
	cursor_skip(&in, 3); /* version, is_supplementary */
	struct link link = {.name = cursor_string(&in)};
	link.id = cursor_bytes(&in, cursor_uleb(&in));
	return link;
}

static bool belongs(const struct binary *file, const struct wanted *wanted)
{
	struct bytes id = file->build_id;
	struct link sup = read_debug_sup(file);
	if (!*sup.name && sup.id.size)
		id = sup.id;
	if (id.at && wanted->id.at && id.size && wanted->id.size)
		return id.size == wanted->id.size && memcmp(id.at, wanted->id.at, id.size) == 0;
	struct bytes all = file->contents.bytes;
	return wanted->has_checksum && libdeflate_crc32(0, all.at, all.size) == wanted->checksum;
}

static bool same_file(const struct binary *a, const struct binary *b)
{
	return a->status.st_dev == b->status.st_dev && a->status.st_ino == b->status.st_ino;
}

/* NULL if it is not the file, with the reason in *problem unless it is merely absent. */
static struct binary *open_candidate(const char *path, const struct wanted *wanted,
                                     struct error **problem)
{
	AUTO(binary_destroy) struct binary *file = NULL;
	AUTO(error_destroy) struct error *error = binary_open(path, &file);
	if (error ? access(path, F_OK) != 0 : same_file(file, wanted->owner))
		return NULL;
	if (!error && !belongs(file, wanted))
		error = error_new("%s is from another build", path);
	if (!error && !debug_file_has_dwarf(file) && !has_symbols(file) &&
	    !section_data_find(file, ".debug_str"))
		error = error_new("%s is damaged or holds no debug information", path);
	if (!error)
		return TAKE(file);
	if (!*problem)
		*problem = TAKE(error);
	return NULL;
}

static struct binary *download(const struct wanted *wanted, struct interner *notes,
                               struct error **problem)
{
	AUTO(free) char *path = NULL;
	AUTO(error_destroy) struct error *error = debuginfod_fetch(wanted->id, &path);
	if (!error)
		return open_candidate(path, wanted, problem);
	intern_printf(notes, "%s: %s", wanted->owner->path, error->message);
	return NULL;
}

static struct binary *find(const struct debug_paths *paths, const struct wanted *wanted,
                           bool may_download, struct interner *notes)
{
	AUTO(error_destroy) struct error *problem = NULL;
	struct binary *file = NULL;
	for (size_t i = 0; !file && i < paths->tried.strings.count; i++)
		file = open_candidate(paths->tried.strings.at[i], wanted, &problem);
	if (!file && may_download && wanted->id.size)
		file = download(wanted, notes, &problem);
	if (!file && problem)
		intern_printf(notes, "%s: its debug file is not used: %s", wanted->owner->path,
		              problem->message);
	return file;
}

static struct binary *unpack_mini_debug_info(const struct binary *binary, struct interner *notes)
{
	const struct section *section = binary_section(binary, ".gnu_debugdata");
	if (!section)
		return NULL;
	AUTO(vec_deinit) struct buffer image = {0};
	struct binary *file = NULL;
	AUTO(error_destroy) struct error *error = unpack_xz(section->bytes, &image);
	if (!error)
		error_destroy(binary_from_memory(buffer_bytes(&image), binary->path, &file));
	if (!file)
		intern_printf(notes, "%s: its MiniDebugInfo %s, so some names are missing",
		              binary->path, error ? error->message : "is damaged");
	return file;
}

struct binary *debug_file_find(const struct binary *binary, const struct debug_search *search,
                               struct interner *notes)
{
	bool has_dwarf = debug_file_has_dwarf(binary);
	if (has_dwarf && has_symbols(binary))
		return NULL;
	AUTO(debug_paths_deinit) struct debug_paths paths = {.root = search->root};
	debug_paths_by_id(&paths, binary->build_id);

	struct cursor link = section_cursor(binary, ".gnu_debuglink");
	const char *name = cursor_string(&link);
	cursor_skip(&link, -link.position % 4);
	struct wanted wanted = {binary, binary->build_id, .checksum = cursor_u32(&link)};
	wanted.has_checksum = !link.failed;
	if (*name)
		debug_paths_by_link(&paths, binary->path, name);

	struct binary *file = find(&paths, &wanted, search->debuginfod && !has_dwarf, notes);
	return file ? file : unpack_mini_debug_info(binary, notes);
}

struct binary *debug_file_find_supplement(const struct binary *file,
                                          const struct debug_search *search, struct interner *notes)
{
	struct cursor in = section_cursor(file, ".gnu_debugaltlink");
	struct link link = {.name = cursor_string(&in)};
	link.id = cursor_bytes(&in, cursor_left(&in));
	if (!*link.name)
		link = read_debug_sup(file);

	AUTO(debug_paths_deinit) struct debug_paths paths = {.root = search->root};
	if (*link.name == '/')
		debug_paths_add(&paths, "%s", link.name);
	else if (*link.name)
		debug_paths_beside(&paths, file->path, "%s", link.name);
	debug_paths_by_id(&paths, link.id);
	if (*link.name)
		debug_paths_beside(&paths, file->path, "%s", path_name(link.name));

	struct wanted wanted = {file, link.id};
	struct binary *supplement = find(&paths, &wanted, search->debuginfod, notes);
	if (!supplement)
		intern_printf(notes,
		              "%s: its supplementary debug file '%s' is missing, and with it some "
		              "names of inlined functions and source files",
		              file->path, link.name);
	return supplement;
}
