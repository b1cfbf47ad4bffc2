#include "process/jit/files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "process/jit/readers.h"

/* Files' times, and processes', lag the clock by up to a tick. */
#define TIME_SLACK (20 * NS_PER_MS)
#define SIZE_LIMIT (INT64_C(16) << 30)

void jit_files_init(struct jit_files *files)
{
	*files = (struct jit_files){.tmp_fd = -1, .map.fd = -1, .dump.fd = -1};
}

static void file_deinit(struct jit_file *file)
{
	close_at_scope_end(&file->fd);
	error_destroy(file->problem);
	free(file->path);
	*file = (struct jit_file){.fd = -1};
}

void jit_files_deinit(struct jit_files *files)
{
	close_at_scope_end(&files->tmp_fd);
	file_deinit(&files->map);
	file_deinit(&files->dump);
	free(files->home.root);
}

/* Anyone can put a file in /tmp, or a link to one that only we may read. */
static struct error *distrust(const struct jit_home *home, const struct stat *status)
{
	if (!S_ISREG(status->st_mode) || status->st_nlink > 1)
		return error_new("it is a link, or not a regular file");
	if (status->st_uid != home->user && status->st_uid != 0)
		return error_new("it belongs to another user");
	return NULL;
}

static struct error *open_trusted(const struct jit_home *home, int folder, const char *name,
                                  struct stat *status, int *ret)
{
	if (fstatat(folder, name, status, AT_SYMLINK_NOFOLLOW) < 0)
		return error_errno("cannot read it");
	TRY(distrust(home, status));
	AUTO(close) int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fstat(fd, status) < 0)
		return error_errno("cannot read it");
	TRY(distrust(home, status)); /* it may have been swapped in between */
	*ret = take_fd(&fd);
	return NULL;
}

static void open_map(struct jit_files *files)
{
	struct jit_file *map = &files->map;
	if (map->fd >= 0 || !files->home.root)
		return;
	file_deinit(map);
	map->path = mem_printf("/tmp/perf-%u.map", files->home.pid);
	struct stat status;
	map->problem = open_trusted(&files->home, files->tmp_fd,
	                            files->tmp_fd < 0 ? map->path : path_name(map->path), &status,
	                            &map->fd);
	if (map->problem && map->problem->number == ENOENT) {
		file_deinit(map);
	} else if (!map->problem &&
	           timespec_ns(status.st_mtim) + TIME_SLACK < files->home.started_ns) {
		close(take_fd(&map->fd));
		map->problem = error_new("it is older than the process");
	}
}

void jit_files_locate(struct jit_files *files, struct jit_home home)
{
	free(files->home.root);
	files->home = home;
	AUTO(free) char *path = mem_printf("%s/tmp", home.root);
	AUTO(close) int fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct stat theirs, ours;
	if (fd >= 0 && fstat(fd, &theirs) == 0 &&
	    (stat("/tmp", &ours) < 0 || ours.st_dev != theirs.st_dev ||
	     ours.st_ino != theirs.st_ino)) {
		close_at_scope_end(&files->tmp_fd);
		files->tmp_fd = take_fd(&fd);
	}
	open_map(files);
}

bool jit_is_dump(const struct raw_mapping *mapping)
{
	return starts_with(path_name(mapping->path), "jit-") && ends_with(mapping->path, ".dump");
}

void jit_files_open_dump(struct jit_files *files, const struct raw_mapping *mapping)
{
	struct jit_file *dump = &files->dump;
	const char *roots[] = {files->home.root, ""};
	for (size_t i = 0; i < COUNT_OF(roots) && dump->fd < 0; i++) {
		file_deinit(dump);
		dump->path = mem_string(mapping->path);
		AUTO(free) char *path = mem_printf("%s%s", roots[i], mapping->path);
		struct stat status;
		dump->problem = open_trusted(&files->home, AT_FDCWD, path, &status, &dump->fd);
		if (!dump->problem && mapping->inode && !files->home.is_copy &&
		    status.st_ino != mapping->inode) {
			close(take_fd(&dump->fd));
			dump->problem = error_new("it has been replaced");
		}
	}
}

static struct error *load(const struct jit_file *file, struct file_contents *ret)
{
	struct stat status;
	if (fstat(file->fd, &status) == 0 && status.st_size > SIZE_LIMIT)
		return error_new("it is larger than 16 GiB");
	return file_contents_from_fd(file->fd, file->path, ret);
}

/* Gives whether there is something to parse. */
static bool contents_of(struct jit_file *file, struct file_contents *ret, struct profile *profile)
{
	if (file->fd >= 0)
		file->problem = load(file, ret);
	if (file->problem)
		profile_note(profile, "%s is not used: %s", file->path, file->problem->message);
	return ret->bytes.size;
}

static void note_damage(const struct jit_file *file, struct error *error, struct profile *profile)
{
	if (error)
		profile_note(profile, "%s: %s; some generated code may lack its name", file->path,
		             error->message);
	error_destroy(error);
}

bool jit_files_read(struct jit_files *files, struct jit_table *table, struct profile *profile)
{
	AUTO(file_contents_deinit) struct file_contents dump = {0};
	bool monotonic = false;
	if (contents_of(&files->dump, &dump, profile))
		note_damage(&files->dump, jit_read_dump(dump.bytes, table, &monotonic), profile);
	if (table->codes.count)
		return monotonic && files->home.same_clock;

	AUTO(file_contents_deinit) struct file_contents map = {0};
	open_map(files);
	if (contents_of(&files->map, &map, profile))
		note_damage(&files->map, jit_read_perf_map(map.bytes, table), profile);
	return false;
}
