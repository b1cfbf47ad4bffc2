#include "capture/live_objects.h"

#include <inttypes.h>
#include <sys/auxv.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "capture/jit_home.h"
#include "capture/proc.h"
#include "process/kallsyms.h"

struct live_objects {
	struct object_source source;
	bool debuginfod;
	VEC(struct object *) all;
	struct map by_file; /* an open file's inode cannot be given to another */
	struct map missing; /* by the id of the path */
	struct interner paths;
	struct object *vdso[2]; /* for processes of our own width, and for the others */
};

static struct object *keep(struct live_objects *objects, struct object *object)
{
	vec_push(&objects->all, object);
	return object;
}

static struct object *missing(struct live_objects *objects, const char *path, struct error *why)
{
	uint32_t *id = map_slot(&objects->missing, intern(&objects->paths, path));
	if (*id != NO_ID) {
		error_destroy(why);
		return objects->all.at[*id];
	}
	*id = objects->all.count;
	return keep(objects, object_missing(path, why));
}

static struct object *find_vdso(struct live_objects *objects, const struct raw_mapping *raw)
{
	bool narrow = raw->end <= UINT32_MAX;
	if (objects->vdso[narrow])
		return objects->vdso[narrow];
	size_t size = raw->end - raw->start;
	AUTO(free) uint8_t *copy = NEW_ARRAY(uint8_t, size);
	const uint8_t *own = narrow ? NULL : (const uint8_t *)getauxval(AT_SYSINFO_EHDR);
	if (!own && !proc_read_memory(raw->pid, raw->start, copy, size))
		return missing(objects, raw->path, error_errno("cannot read it"));
	struct binary *binary;
	struct error *error =
	        binary_from_memory((struct bytes){own ? own : copy, size}, raw->path, &binary);
	if (error)
		return missing(objects, raw->path, error);
	return objects->vdso[narrow] = keep(objects, object_from_binary(binary, NULL, false));
}

static bool is_since(struct timespec when, uint64_t monotonic_time)
{
	uint64_t now = clock_read(CLOCK_REALTIME),
	         stamp = when.tv_sec * NS_PER_SECOND + when.tv_nsec;
	return stamp <= now && now - stamp < clock_now() - monotonic_time;
}

/*
 * Opens `path` if it is the mapped file, as it was then. Devices are not compared, as overlay
 * and btrfs mounts show other numbers than the mapping has. A file that is reached by name may
 * be a new one with a reused inode, which its change time gives away.
 */
static int open_if_same(const char *path, const struct raw_mapping *raw, bool by_name)
{
	AUTO(close) int fd = -1;
	AUTO(error_destroy) struct error *error = file_open_regular(path, &fd);
	struct stat status;
	if (error || fstat(fd, &status) < 0 || status.st_ino != raw->inode ||
	    is_since(by_name ? status.st_ctim : status.st_mtim, raw->time))
		return -1;
	return take_fd(&fd);
}

static PRINTF(3, 4) int try_path(const struct raw_mapping *raw, bool by_name, const char *format,
                                 ...)
{
	AUTO(vec_deinit) struct buffer path = {0};
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(&path, format, arguments);
	va_end(arguments);
	return open_if_same(buffer_string(&path), raw, by_name);
}

/* For a file that has no name any more, or never had one. */
static int open_through_process(const struct raw_mapping *raw)
{
	int fd = try_path(raw, false, "/proc/%u/exe", raw->pid);
	if (fd < 0)
		fd = try_path(raw, false, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, raw->pid,
		              raw->start, raw->end);
	if (fd >= 0)
		return fd;
	AUTO(free) char *folder = mem_printf("/proc/%u/fd", raw->pid);
	AUTO(vec_deinit) id_vec descriptors = {0};
	proc_list(folder, &descriptors);
	for (size_t i = 0; i < descriptors.count && fd < 0; i++)
		fd = try_path(raw, false, "%s/%u", folder, descriptors.at[i]);
	return fd;
}

static bool is_elf(int fd)
{
	char magic[SELFMAG];
	return pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

static struct object *open_object(struct live_objects *objects, const struct raw_mapping *raw)
{
	AUTO(free) char *path = raw_mapping_file(raw);
	AUTO(free) char *root = NULL;
	AUTO(close) int fd = open_if_same(path, raw, true);
	if (fd < 0) {
		root = mem_printf("/proc/%u/root", raw->pid);
		fd = try_path(raw, true, "%s%s", root, path);
	}
	if (fd < 0)
		fd = open_through_process(raw);
	if (fd < 0 ? starts_with(path, "/memfd:") : !is_elf(fd))
		return NULL;
	if (fd < 0) {
		struct error *why = file_open_regular(path, &fd);
		return missing(objects, path,
		               why ? why : error_new("the file changed before it was read"));
	}

	struct binary *binary;
	struct error *error = binary_from_fd(take_fd(&fd), path, &binary);
	if (error)
		return missing(objects, path, error);
	*map_slot(&objects->by_file, raw->device << 40 ^ raw->inode) = objects->all.count;
	return keep(objects, object_from_binary(binary, root, objects->debuginfod));
}

static struct object *find(struct object_source *source, const struct raw_mapping *raw)
{
	struct live_objects *objects = (struct live_objects *)source;
	if (equal(raw->path, VDSO_PATH))
		return find_vdso(objects, raw);
	if (raw->path[0] == '[')
		return missing(objects, raw->path, error_new("the kernel gives it no symbols"));
	uint32_t id = map_get(&objects->by_file, raw->device << 40 ^ raw->inode);
	struct object *known = id == NO_ID ? NULL : objects->all.at[id];
	if (known && known->binary->status.st_ino == raw->inode && !binary_changed(known->binary))
		return known;
	return open_object(objects, raw);
}

struct object_source *live_objects_create(bool debuginfod)
{
	struct live_objects *objects = NEW(struct live_objects);
	objects->source = (struct object_source){.find = find,
	                                         .find_jit_home = live_jit_home,
	                                         .read_memory = proc_read_memory,
	                                         .kernel_symbols = KALLSYMS_LIVE};
	objects->debuginfod = debuginfod;
	return &objects->source;
}

void live_objects_destroy(struct object_source *source)
{
	struct live_objects *objects = (struct live_objects *)source;
	vec_each (object, &objects->all)
		object_destroy(*object);
	vec_deinit(&objects->all);
	map_deinit(&objects->by_file);
	map_deinit(&objects->missing);
	interner_deinit(&objects->paths);
	free(objects);
}
