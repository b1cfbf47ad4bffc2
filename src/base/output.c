#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/mem.h"

enum { NAME_ATTEMPTS = 100 };

static int create_temporary(struct output *output, mode_t mode)
{
	int folder = path_name(output->path) - output->path;
	for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++) {
		AUTO(free)
		char *name =
		        mem_printf("%.*s.truprof-%d-%d", folder, output->path, getpid(), attempt);
		int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
		if (fd >= 0)
			output->temporary = TAKE(name);
		if (fd >= 0 || errno != EEXIST)
			return fd;
	}
	return -1;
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
	    starts_with(path, "/proc/self/fd/") || S_ISDIR(entry.st_mode) || S_ISCHR(entry.st_mode))
		return true;
	return !S_ISREG(status.st_mode) && (entry.st_uid == 0 || entry.st_uid == geteuid());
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
	int fd = is_written_in_place(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY)
	                                   : create_temporary(output, mode);
	if (fd < 0)
		return error_errno("cannot write %s", path);
	output->stream = fdopen(fd, "w");
	if (!output->stream)
		mem_exhausted();
	return NULL;
}

struct error *output_publish(struct output *output, bool keep_old)
{
	if (!output->temporary)
		return NULL;
	AUTO(free) char *old = mem_printf("%s.old", output->path);
	if (keep_old && rename(output->path, old) < 0 && errno != ENOENT)
		return error_errno("cannot keep the earlier %s as %s", output->path, old);
	if (rename(output->temporary, output->path) < 0)
		return error_errno("cannot write %s", output->path);
	free(TAKE(output->temporary));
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
