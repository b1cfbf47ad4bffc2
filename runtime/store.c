/*
 * The file. The runtime keeps no descriptor, which the program could notice or close: it opens the
 * file anew to make it longer. Its mapping holds a shared lock, which tells that the file is live.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/clock.h"
#include "runtime.h"

enum { ATTEMPTS = 8, OPEN_FLAGS = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK };
enum { FIELDS_UP_TO_BIRTH = 20, PID_BITS = 22 };

static struct pg_header private_header, *header = &private_header;
static char path[PATH_MAX];
static struct stat identity;

struct pg_header *tpg_store_header(void)
{
	return header;
}

bool tpg_absolute_path(const char *name, char *ret)
{
	size_t length = name[0] != '/' && getcwd(ret, PATH_MAX) ? strlen(ret) : 0;
	if (length + 1 + strlen(name) >= PATH_MAX)
		return false;
	if (length)
		ret[length++] = '/';
	memcpy(ret + length, name, strlen(name) + 1);
	return true;
}

size_t tpg_read_text(const char *name, char *ret, size_t room)
{
	int fd = open(name, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? 0 : read(fd, ret, room - 1);
	if (fd >= 0)
		close(fd);
	size_t size = got > 0 ? got : 0;
	ret[size] = '\0';
	return size;
}

static bool is_the_file(const struct stat *status)
{
	return status->st_dev == identity.st_dev && status->st_ino == identity.st_ino;
}

/* Writing past the limit would raise SIGXFSZ in the program. */
static bool may_reach(uint64_t size)
{
	struct rlimit limit;
	errno = EFBIG;
	return getrlimit(RLIMIT_FSIZE, &limit) < 0 || size <= limit.rlim_cur;
}

/** The time of this process's birth and its id, as a container gives each run the same id; or 0. */
static uint64_t own_mark(void)
{
	static char text[1024];
	tpg_read_text("/proc/self/stat", text, sizeof(text));
	const char *field = strrchr(text, ')');
	for (int i = 0; field && i < FIELDS_UP_TO_BIRTH; i++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) << PID_BITS | getpid() : 0;
}

static bool write_header(int fd, uint64_t tick_ns)
{
	struct pg_header first = {PG_MAGIC,
	                          PG_VERSION,
	                          .size = sizeof(first),
	                          .start_ns = clock_read(CLOCK_REALTIME),
	                          .founder = own_mark(),
	                          .tick_ns = tick_ns};
	return may_reach(sizeof(first)) && write(fd, &first, sizeof(first)) == sizeof(first);
}

/** A file that nobody else holds is of this run only if this process began it, before an exec. */
static bool is_live(int fd, bool alone)
{
	struct pg_header first;
	return pread(fd, &first, sizeof(first), 0) == sizeof(first) &&
	       memcmp(first.magic, PG_MAGIC, sizeof(first.magic)) == 0 &&
	       first.version == PG_VERSION &&
	       (!alone || (first.founder && first.founder == own_mark()));
}

static void move_aside(void)
{
	static char old[PATH_MAX + sizeof(".old")];
	snprintf(old, sizeof(old), "%s.old", path);
	rename(path, old);
}

/** Maps the header if the file is new or live. One from an earlier run is moved aside. */
static void claim(int fd, uint64_t tick_ns)
{
	bool alone = flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
	if (!alone)
		flock(fd, LOCK_SH);
	struct stat at_path;
	if (fstat(fd, &identity) < 0 || !S_ISREG(identity.st_mode) || lstat(path, &at_path) < 0 ||
	    !is_the_file(&at_path))
		return;
	bool is_new = alone && identity.st_size == 0;
	if (!is_new && !is_live(fd, alone)) {
		move_aside();
		return;
	}
	if (is_new && !write_header(fd, tick_ns))
		return;
	flock(fd, LOCK_SH);
	void *mapped = mmap(NULL, sizeof(*header), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (mapped != MAP_FAILED)
		header = mapped;
}

void tpg_store_open(const char *name, uint64_t tick_ns)
{
	errno = ENAMETOOLONG;
	for (int i = tpg_absolute_path(name, path) ? 0 : ATTEMPTS; i < ATTEMPTS; i++) {
		int fd = open(path, OPEN_FLAGS | O_CREAT, 0600);
		if (fd >= 0) {
			claim(fd, tick_ns);
			close(fd);
		} else if (errno == ELOOP || (errno == EACCES && access(path, F_OK) == 0)) {
			move_aside();
		}
		if (header != &private_header)
			return;
	}
	tpg_complain("only gmon.out will hold results: cannot keep", name);
}

/** -1 if the file is out of reach, as after the program has dropped its privileges. */
static int reopen(void)
{
	int fd = header == &private_header ? -1 : open(path, OPEN_FLAGS);
	struct stat status;
	if (fd >= 0 && fstat(fd, &status) == 0 && is_the_file(&status))
		return fd;
	if (fd >= 0)
		close(fd);
	header->incomplete = true;
	return -1;
}

/** Claims room, with the arcs that end the record starting a page. Gives its offset, or 0. */
static uint64_t reserve(int fd, struct pg_record *record, size_t size)
{
	uint64_t offset = __atomic_load_n(&header->size, __ATOMIC_RELAXED), end;
	do {
		end = offset + size;
		end += -end % (record->arcs ? getpagesize() : PG_ALIGNMENT);
		end += record->arcs * sizeof(struct arc);
	} while (!__atomic_compare_exchange_n(&header->size, &offset, end, true, __ATOMIC_RELAXED,
	                                      __ATOMIC_RELAXED));
	*record = (struct pg_record){record->kind,       end - offset,       getpid(),
	                             tpg_process.number, tpg_process.family, record->arcs};
	/* Blocks are taken now, as a full disk would later be a SIGBUS in the program. */
	return may_reach(end) && posix_fallocate(fd, offset, end - offset) == 0 ? offset : 0;
}

static uint64_t append(int fd, struct pg_record *record, size_t size, struct iovec tail)
{
	uint64_t offset = reserve(fd, record, size + tail.iov_len);
	if (offset && pwritev(fd, (struct iovec[]){{record, size}, tail}, 2, offset) ==
	                      (ssize_t)(size + tail.iov_len))
		return offset;
	header->incomplete = true;
	return 0;
}

uint64_t tpg_store_append(struct pg_record *record, size_t size, const void *tail, size_t tail_size)
{
	int fd = reopen();
	if (fd < 0)
		return 0;
	uint64_t offset = append(fd, record, size, (struct iovec){(void *)tail, tail_size});
	close(fd);
	return offset;
}

void tpg_store_patch(uint64_t offset, uint32_t value)
{
	int fd = reopen();
	if (fd < 0)
		return;
	if (pwrite(fd, &value, sizeof(value), offset) != sizeof(value))
		header->incomplete = true;
	close(fd);
}

void tpg_store_back(struct arc *arcs, size_t count)
{
	int fd = reopen();
	if (fd < 0)
		return;
	struct pg_record record = {PG_ARCS, .arcs = count};
	uint64_t offset = append(fd, &record, sizeof(record), (struct iovec){0});
	size_t size = count * sizeof(*arcs);
	if (offset && mmap(arcs, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, fd,
	                   offset + record.size - size) == MAP_FAILED)
		header->incomplete = true;
	close(fd);
}

static void visit_records(char *file, size_t size, tpg_visitor *visit, void *context)
{
	for (size_t at = sizeof(*header); at + sizeof(struct pg_record) <= size;) {
		struct pg_record record = *(struct pg_record *)(file + at);
		at += record.size ? record.size : PG_ALIGNMENT;
		if (record.kind != PG_ARCS || record.family != tpg_process.family ||
		    record.process == tpg_process.number || at > size ||
		    record.arcs > record.size / sizeof(struct arc))
			continue;
		for (size_t i = 1; i <= record.arcs; i++)
			visit((struct arc *)(file + at) - i, context);
	}
}

void tpg_store_visit_relatives(tpg_visitor *visit, void *context)
{
	int fd = header->processes > 1 ? reopen() : -1;
	if (fd < 0)
		return;
	off_t size = lseek(fd, 0, SEEK_END);
	char *file = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	if (file == MAP_FAILED)
		return;
	visit_records(file, size, visit, context);
	munmap(file, size);
}
