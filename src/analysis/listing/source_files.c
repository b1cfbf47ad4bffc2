#include "analysis/listing/source_files.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "binary/debug_paths.h"
#include "binary/debuginfo.h"

#define SOURCE_SIZE_LIMIT (INT64_C(1) << 30)

/* libiberty has this, but its header is not installed. */
void *md5_buffer(const char *bytes, size_t size, void *digest);

struct source_file {
	struct stat status;
	_Alignas(uint32_t) uint8_t md5[MD5_SIZE];
	struct buffer text;
	string_vec lines;
};

/* Lines end as compilers count them: at LF, CRLF or a lone CR. */
static void split_lines(struct source_file *file)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	char *line = buffer_string(&file->text), *end = line + file->text.count;
	if (starts_with(line, byte_order_mark))
		line += strlen(byte_order_mark);
	for (char *at = line; at < end; at++) {
		if (*at != '\n' && *at != '\r')
			continue;
		bool pair = *at == '\r' && at[1] == '\n';
		*at = '\0';
		at += pair;
		vec_push(&file->lines, line);
		line = at + 1;
	}
	if (line < end)
		vec_push(&file->lines, line);
}

static struct error *load(const char *path, struct source_file **ret)
{
	AUTO(close) int fd = -1;
	TRY(file_open_regular(path, &fd));
	struct stat status;
	if (fstat(fd, &status) < 0 || !status.st_size || status.st_size > SOURCE_SIZE_LIMIT)
		return NULL;
	AUTO(file_contents_deinit) struct file_contents contents = {0};
	TRY(file_contents_from_fd(fd, path, &contents));
	struct source_file *file = *ret = NEW(struct source_file);
	file->status = status;
	buffer_add(&file->text, contents.bytes.at, contents.bytes.size);
	md5_buffer(buffer_string(&file->text), file->text.count, file->md5);
	split_lines(file);
	return NULL;
}

static const struct source_file *file_at(struct source_files *files, const char *path)
{
	uint32_t id = intern(&files->paths, path);
	if (id == files->by_path.count) {
		vec_push(&files->by_path, NULL);
		error_destroy(load(path, vec_last(&files->by_path)));
	}
	return files->by_path.at[id];
}

/* The GNU assembler stores the digest backwards. */
static bool has_md5(const struct source_file *file, const uint8_t *md5)
{
	size_t mirrored = 0;
	while (mirrored < MD5_SIZE && file->md5[mirrored] == md5[MD5_SIZE - 1 - mirrored])
		mirrored++;
	return mirrored == MD5_SIZE || memcmp(file->md5, md5, MD5_SIZE) == 0;
}

/* No source that was written after this can be what ran. UNKNOWN if the profile has no times. */
static uint64_t latest_time(const struct profile *profile, uint32_t binary)
{
	return MIN(binary == NO_ID ? UNKNOWN : profile->binaries.at[binary].modified_ns,
	           profile->run.start_ns);
}

static enum source_state judge(const struct source_files *files, const struct source_file *file,
                               const struct wanted_source *wanted, bool in_place)
{
	if (wanted->md5)
		return has_md5(file, wanted->md5) ? SOURCE_SHOWN : SOURCE_CHANGED;
	if (wanted->last_line > file->lines.count)
		return SOURCE_CHANGED;
	bool newer =
	        timespec_ns(file->status.st_mtim) > latest_time(files->profile, wanted->binary);
	/* An older version that is moved into place keeps its time, but not that of its inode. */
	newer |= in_place && timespec_ns(file->status.st_ctim) > files->profile->run.start_ns;
	return newer && !files->options->trust_source ? SOURCE_NEWER : SOURCE_SHOWN;
}

static void list_places(const struct source_files *files, const char *path,
                        struct debug_paths *places)
{
	const char *folder = files->options->source_dir;
	for (const char *tail = path; folder && tail; tail = strchr(tail, '/')) {
		tail += strspn(tail, "/");
		intern_printf(&places->tried, "%s/%s", folder, tail);
	}
	debug_paths_add(places, "%s", path);
}

static void explain(const struct source_files *files, const struct wanted_source *wanted,
                    enum source_state state, const char *path, struct interner *notes)
{
	if (state == SOURCE_MISSING)
		intern_printf(notes, "%s cannot be found or read", path);
	else if (state == SOURCE_CHANGED)
		intern_printf(notes,
		              "%s has changed since it was compiled, so its text is not shown",
		              path);
	else if (state == SOURCE_NEWER)
		intern_printf(notes,
		              "%s is newer than the program that ran and may have changed, so its "
		              "text is not shown",
		              path);
	else if (!wanted->md5 && latest_time(files->profile, wanted->binary) == UNKNOWN)
		intern_printf(notes, "the profile cannot show whether %s has changed since the run",
		              path);
}

enum source_state source_files_read(struct source_files *files, const struct wanted_source *wanted,
                                    struct interner *notes, const string_vec **ret)
{
	AUTO(debug_paths_deinit) struct debug_paths places = {.root = files->options->sysroot};
	list_places(files, wanted->path, &places);
	enum source_state state = SOURCE_MISSING;
	const char *path = wanted->path;
	for (size_t i = 0; i < places.tried.strings.count && state != SOURCE_SHOWN; i++) {
		const char *place = places.tried.strings.at[i];
		const struct source_file *file = file_at(files, place);
		enum source_state judged =
		        file ? judge(files, file, wanted, equal(place, wanted->path))
		             : SOURCE_MISSING;
		if (judged == SOURCE_SHOWN)
			*ret = &file->lines;
		if (judged == SOURCE_SHOWN || (file && state == SOURCE_MISSING)) {
			state = judged;
			path = place;
		}
	}
	explain(files, wanted, state, path, notes);
	return state;
}

void source_files_deinit(struct source_files *files)
{
	vec_each (file, &files->by_path) {
		if (!*file)
			continue;
		vec_deinit(&(*file)->text);
		vec_deinit(&(*file)->lines);
		free(*file);
	}
	vec_deinit(&files->by_path);
	interner_deinit(&files->paths);
}
