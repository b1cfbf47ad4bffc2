#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "base/buffer.h"
#include "base/limits.h"

static uintptr_t page_size;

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

static bool read_to_end(int fd, struct buffer *buffer)
{
	enum { LEAST_READ = 4096, MOST_READ = 16 << 20 };
	while (buffer->count <= STREAM_LIMIT) {
		vec_reserve(buffer, LEAST_READ);
		ssize_t got = read(fd, buffer->at + buffer->count,
		                   MIN(buffer->capacity - buffer->count, MOST_READ));
		if (got > 0)
			buffer->count += got;
		else if (got == 0 || errno != EINTR)
			return got == 0;
	}
	return false;
}

struct error *file_contents_from_fd(int fd, struct file_contents *ret)
{
	struct stat status;
	if (fstat(fd, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0) {
		static pthread_once_t once = PTHREAD_ONCE_INIT;
		pthread_once(&once, guard_mappings);
		void *memory = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
		if (memory != MAP_FAILED) {
			*ret = (struct file_contents){{memory, status.st_size}, .mapped = true};
			return NULL;
		}
	}
	AUTO(vec_deinit) struct buffer buffer = {0};
	if (!read_to_end(fd, &buffer))
		return buffer.count <= STREAM_LIMIT
		               ? error_errno("cannot read")
		               : error_hint(error_new("it is longer than %d GiB, the limit for a "
		                                      "pipe or device",
		                                      (int)(STREAM_LIMIT >> 30)),
		                            "save it in a file, and name that");
	*ret = (struct file_contents){.bytes = {TAKE(buffer.at), buffer.count}};
	return NULL;
}

struct error *file_contents_read(const char *path, struct file_contents *ret)
{
	if (equal(path, "-"))
		return error_wrap(file_contents_from_fd(STDIN_FILENO, ret), "standard input");
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return error_errno("cannot open %s", path);
	return error_wrap(file_contents_from_fd(fd, ret), "%s", path);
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

void file_contents_deinit(struct file_contents *contents)
{
	if (contents->mapped)
		munmap((void *)contents->bytes.at, contents->bytes.size);
	else
		free((void *)contents->bytes.at);
	*contents = (struct file_contents){0};
}

struct error *file_open_regular(const char *path, int *ret)
{
	struct stat status;
	if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
		return error_new("%s is not a regular file", path);
	*ret = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	return *ret < 0 ? error_errno("cannot open %s", path) : NULL;
}

char *file_text(const char *path)
{
	AUTO(close) int fd = open(path, O_RDONLY | O_CLOEXEC);
	AUTO(vec_deinit) struct buffer buffer = {0};
	if (fd < 0 || !read_to_end(fd, &buffer))
		return NULL;
	buffer_string(&buffer);
	return (char *)TAKE(buffer.at);
}
