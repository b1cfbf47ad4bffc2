/* A whole input file in memory. */
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"

struct file_contents {
	struct bytes bytes;
	bool mapped, is_binary;
	char *path; /* of a mapped file, with its status at that time */
	struct stat status;
};

/**
 * Maps a regular file, and reads anything else (a pipe, a file of /proc) to its end, if need be
 * into a temporary file. If a mapped file shrinks, the lost part reads as zeros.
 */
MUST_USE struct error *file_contents_from_fd(int fd, const char *path, struct file_contents *ret);
/** "-" is standard input. */
MUST_USE struct error *file_contents_read(const char *path, struct file_contents *ret);
/** Gives back the memory of a mapped file, whose pages are read again when next touched. */
void file_contents_release(const struct file_contents *contents);
/** The same for a part. It would wipe the contents of a file that is not mapped. */
void file_release_pages(struct bytes mapped);
/** Fails if a mapped file has shrunk since, or if it is a binary and has been written to. */
MUST_USE struct error *file_contents_check(const struct file_contents *contents);
void file_contents_deinit(struct file_contents *contents);
DEFINE_DEINIT(file_contents_deinit, struct file_contents)

/**
 * Readers carry on past zeros, and past files that they cannot open. This tells, once, of the first
 * file so far that changed while it was mapped, or for which no descriptor was left.
 */
MUST_USE struct error *file_take_trouble(void);

/** Raises the limit on open files as far as it goes. Children inherit that. */
void file_allow_many(void);
/** Opens a regular file for reading without ever blocking on a FIFO or touching a device. */
MUST_USE struct error *file_open_regular(const char *path, int *ret);
/** The text of a small file, such as one of /proc, or NULL. Free it. */
char *file_text(const char *path);

static inline bool file_starts_with(struct bytes file, const char *magic)
{
	return file.size >= strlen(magic) && memcmp(file.at, magic, strlen(magic)) == 0;
}

/** Whether the path has the name of a shared library, as in libm.so.6. */
static inline bool file_is_library(const char *path)
{
	return ends_with(path, ".so") || strstr(path_name(path), ".so.");
}

/** AUTO(close) for a descriptor; -1 is skipped. */
static inline void close_at_scope_end(const int *fd)
{
	if (*fd >= 0)
		close(*fd);
}

/** Moves a descriptor out of an AUTO variable. */
static inline int take_fd(int *fd)
{
	int taken = *fd;
	*fd = -1;
	return taken;
}
