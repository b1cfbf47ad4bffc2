#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/mem.h"

#define DESCRIPTORS "/proc/self/fd/"
#define OLD_NAME "%s.old"
#define CANNOT_KEEP "cannot keep the earlier %s as %s"

enum { NAME_ATTEMPTS = 100 };

static int folder_length(const struct output *output)
{
	return path_name(output->path) - output->path;
}

static int link_nameless(int fd, const char *name)
{
	AUTO(free) char *source = mem_printf(DESCRIPTORS "%d", fd);
	return linkat(AT_FDCWD, source, AT_FDCWD, name, AT_SYMLINK_FOLLOW);
}

/* Gives a free name to the file that is open, or else to a new one. Negative on failure. */
static int name_temporary(struct output *output, mode_t mode)
{
	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		AUTO(free)
		char *name = mem_printf("%.*s.truprof-%d-%d", folder_length(output), output->path,
		                        getpid(), attempt);
		int result = output->stream
		                     ? link_nameless(fileno(output->stream), name)
		                     : open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (result >= 0)
			output->temporary = TAKE(name);
		if (result >= 0 || errno != EEXIST)
			return result;
	}
	return -1;
}

/* A file with no name vanishes however the process ends. NFS has no such files. */
static int create_temporary(struct output *output, mode_t mode)
{
	AUTO(free) char *folder = mem_printf("%.*s.", folder_length(output), output->path);
	int fd = access(DESCRIPTORS, F_OK) < 0
	                 ? -1
	                 : open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode);
	return fd >= 0 ? fd : name_temporary(output, mode);
}

/*
 * Renaming over /dev/null, or over the link /dev/stdout, would break the machine. A link or a pipe
 * that another user has put in the way is replaced like any file, and never opened.
 */
static bool is_written_in_place(const char *path)
{
	struct stat status, entry;
	if (stat(path, &status) < 0 || lstat(path, &entry) < 0)
		return false;
	if (starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
	    starts_with(path, DESCRIPTORS) || S_ISDIR(entry.st_mode) || S_ISCHR(entry.st_mode))
		return true;
	return !S_ISREG(status.st_mode) && (entry.st_uid == 0 || entry.st_uid == geteuid());
}

/* Sets errno. Of a file, rmdir says that it may not be removed before it says that it is a file. */
static bool is_in_the_way(const char *path)
{
	struct statx entry;
	if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_TYPE, &entry) < 0)
		return false;
	errno = S_ISDIR(entry.stx_mode) ? EISDIR : EBUSY;
	return S_ISDIR(entry.stx_mode) || (entry.stx_attributes & STATX_ATTR_MOUNT_ROOT) ||
	       (rmdir(path) < 0 && errno == EPERM);
}

struct error *output_check_names(const struct output *output)
{
	if (!output->is_pending || faccessat(AT_FDCWD, output->path, F_OK, AT_SYMLINK_NOFOLLOW) < 0)
		return NULL;
	AUTO(free) char *old = mem_printf(OLD_NAME, output->path);
	if (is_in_the_way(output->path) || is_in_the_way(old))
		return error_errno(CANNOT_KEEP, output->path, old);
	return NULL;
}

struct error *output_init(struct output *output, const char *path, mode_t mode)
{
	if (equal(path, "-")) {
		*output = (struct output){.stream = stdout, .path = mem_string("standard output")};
		return NULL;
	}
	*output = (struct output){.path = mem_string(path)};
	if (!*path)
		return error_usage("the output's name is empty");
	output->is_pending = !is_written_in_place(path);
	int fd = output->is_pending ? create_temporary(output, mode)
	                            : open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY);
	if (fd < 0)
		return error_errno("cannot write %s", path);
	output->stream = fdopen(fd, "w");
	if (!output->stream)
		mem_exhausted();
	return NULL;
}

struct error *output_publish(struct output *output, bool keep_old)
{
	if (!output->is_pending)
		return NULL;
	/* NFS tells of a full disk only when a descriptor is closed. */
	int copy = fcntl(fileno(output->stream), F_DUPFD_CLOEXEC, 0);
	if ((copy >= 0 && close(copy) < 0) || (!output->temporary && name_temporary(output, 0) < 0))
		return error_errno("cannot write %s", output->path);
	AUTO(free) char *old = mem_printf(OLD_NAME, output->path);
	if (keep_old && rename(output->path, old) < 0 && errno != ENOENT)
		return error_errno(CANNOT_KEEP, output->path, old);
	if (rename(output->temporary, output->path) < 0)
		return error_errno("cannot write %s", output->path);
	free(TAKE(output->temporary));
	output->is_pending = false;
	return NULL;
}

struct error *output_flush(struct output *output)
{
	if (fflush(output->stream) != 0 || ferror(output->stream))
		return error_errno("cannot write %s", output->path);
	return NULL;
}

struct error *output_finish(struct output *output)
{
	TRY(output_flush(output));
	TRY(file_take_trouble());
	return output_publish(output, false);
}

void output_deinit(struct output *output)
{
	if (output->stream && output->stream != stdout)
		fclose(output->stream);
	if (output->temporary)
		unlink(output->temporary);
	free(output->temporary);
	free(output->path);
	*output = (struct output){0};
}
