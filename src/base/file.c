#include "base/file.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "base/buffer.h"
#include "base/clock.h"

enum { MOST_IN_MEMORY = 256 << 20, SPOOL_STEP = 1 << 20 };

static uintptr_t page_size;
static struct error *_Atomic trouble;

static void keep_trouble(struct error *error)
{
	struct error *none = NULL;
	if (!atomic_compare_exchange_strong(&trouble, &none, error))
		error_destroy(error);
}

struct error *file_take_trouble(void)
{
	return atomic_exchange(&trouble, NULL);
}

/* Touching a mapping beyond the end of a file that has shrunk raises SIGBUS. */
static void supply_zeros(int number, siginfo_t *info, void *context)
{
	(void)context;
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_size;
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, page_size, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS,
	         -1, 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
}

static void guard_mappings(void)
{
	page_size = sysconf(_SC_PAGESIZE);
	struct sigaction action = {.sa_sigaction = supply_zeros, .sa_flags = SA_SIGINFO};
	sigaction(SIGBUS, &action, NULL);
}

/* Stops at the end, or once it holds `enough`. */
static bool read_up_to(int fd, struct buffer *buffer, size_t enough)
{
	while (buffer->count < enough) {
		vec_reserve(buffer, 4096);
		ssize_t got = read(fd, buffer->at + buffer->count,
		                   MIN(buffer->capacity, enough) - buffer->count);
		if (got > 0)
			buffer->count += got;
		else if (got == 0 || errno != EINTR)
			return got == 0;
	}
	return true;
}

static bool map_file(int fd, const char *path, struct file_contents *ret)
{
	struct stat status;
	if (fstat(fd, &status) < 0 || !S_ISREG(status.st_mode) || status.st_size <= 0)
		return false;
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, guard_mappings);
	void *memory = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (memory == MAP_FAILED)
		return false;
	*ret = (struct file_contents){{memory, status.st_size}, .mapped = true, .status = status};
	ret->is_binary = file_starts_with(ret->bytes, ELFMAG);
	ret->path = mem_string(path);
	return true;
}

static bool write_all(int fd, const struct buffer *buffer)
{
	for (size_t done = 0; done < buffer->count;) {
		ssize_t written = write(fd, buffer->at + done, buffer->count - done);
		if (written < 0 && errno != EINTR)
			return false;
		done += MAX(written, 0);
	}
	return true;
}

/* Puts the buffer, and all that is left of `fd`, in a file without a name. /tmp is often in memory.
 */
static struct error *spool(int fd, struct buffer *buffer, struct file_contents *ret)
{
	const char *folder = getenv("TMPDIR");
	folder = folder && *folder ? folder : "/var/tmp";
	AUTO(free) char *path = mem_printf("%s/truprof-XXXXXX", folder);
	AUTO(close) int copy = mkostemp(path, O_CLOEXEC);
	bool kept = copy >= 0 && unlink(path) == 0;
	while (kept && buffer->count && (kept = write_all(copy, buffer))) {
		buffer->count = 0;
		if (!read_up_to(fd, buffer, SPOOL_STEP))
			return error_errno("cannot read");
	}
	if (kept && map_file(copy, path, ret))
		return NULL;
	return error_hint(error_errno("cannot keep so long an input in %s", folder),
	                  "set TMPDIR to a folder with room for it");
}

struct error *file_contents_from_fd(int fd, const char *path, struct file_contents *ret)
{
	if (map_file(fd, path, ret))
		return NULL;
	AUTO(vec_deinit) struct buffer buffer = {0};
	if (!read_up_to(fd, &buffer, MOST_IN_MEMORY))
		return error_errno("cannot read");
	if (buffer.count == MOST_IN_MEMORY)
		return spool(fd, &buffer, ret);
	*ret = (struct file_contents){.bytes = {TAKE(buffer.at), buffer.count}};
	return NULL;
}

struct error *file_contents_read(const char *path, struct file_contents *ret)
{
	if (equal(path, "-"))
		return error_wrap(file_contents_from_fd(STDIN_FILENO, "/dev/stdin", ret),
		                  "standard input");
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno("cannot open %s", path);
	return error_wrap(file_contents_from_fd(fd, path, ret), "%s", path);
}

void file_release_pages(struct bytes mapped)
{
	size_t lead = (uintptr_t)mapped.at % page_size;
	madvise((void *)(mapped.at - lead), lead + mapped.size, MADV_DONTNEED);
}

void file_contents_release(const struct file_contents *contents)
{
	if (contents->mapped)
		file_release_pages(contents->bytes);
}

/* A profile may be read while it is recorded, and a file that was replaced stays as it was. */
struct error *file_contents_check(const struct file_contents *contents)
{
	const struct stat *then = &contents->status;
	struct stat now;
	if (!contents->path || stat(contents->path, &now) < 0 || now.st_dev != then->st_dev ||
	    now.st_ino != then->st_ino)
		return NULL;
	if (now.st_size < then->st_size)
		return error_new("%s was truncated while it was being read", contents->path);
	if (contents->is_binary && timespec_ns(now.st_mtim) != timespec_ns(then->st_mtim))
		return error_new("%s changed while it was being read", contents->path);
	return NULL;
}

void file_contents_deinit(struct file_contents *contents)
{
	keep_trouble(file_contents_check(contents));
	free(contents->path);
	if (contents->mapped)
		munmap((void *)contents->bytes.at, contents->bytes.size);
	else
		free((void *)contents->bytes.at);
	*contents = (struct file_contents){0};
}

void file_allow_many(void)
{
	struct rlimit files;
	if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
		files.rlim_cur = files.rlim_max;
		setrlimit(RLIMIT_NOFILE, &files);
	}
}

struct error *file_open_regular(const char *path, int *ret)
{
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	*ret = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (*ret >= 0)
		return NULL;
	struct error *error = error_errno("cannot open %s", path);
	if (error->number == EMFILE || error->number == ENFILE)
		keep_trouble(error_new("%s", error->message));
	return error;
}

char *file_text(const char *path)
{
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(vec_deinit) struct buffer buffer = {0};
	if (fd < 0 || !read_up_to(fd, &buffer, SIZE_MAX))
		return NULL;
	buffer_string(&buffer);
	return (char *)TAKE(buffer.at);
}
