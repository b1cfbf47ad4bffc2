/* Finds the files that name a process's generated code, and decides whether to trust them. */
#pragma once

#include "process/jit/table.h"
#include "process/raw.h"
#include "profile/profile.h"

/** A process as it sees itself. */
struct jit_home {
	char *root;          /* its "/", without the slash; whoever asked frees it */
	uint32_t pid;        /* in its own PID namespace */
	uint32_t user;       /* only this user's files, and root's, are trusted */
	uint64_t started_ns; /* since the epoch: an older file is some earlier process's */
	bool same_clock;     /* its CLOCK_MONOTONIC is the clock of the samples */
	bool is_copy;        /* `root` holds copies of its files */
};

struct jit_file {
	char *path; /* for people */
	int fd;     /* or -1 */
	struct error *problem;
};

/** Files are held open from early on, as a container's vanish with it. They are read at the end. */
struct jit_files {
	struct jit_home home;
	int tmp_fd; /* its /tmp; -1 if that is ours */
	struct jit_file map, dump;
};

void jit_files_init(struct jit_files *files);
/** Takes the home's root. */
void jit_files_locate(struct jit_files *files, struct jit_home home);
/** A JIT announces its jitdump file by mapping it. */
bool jit_is_dump(const struct raw_mapping *mapping);
void jit_files_open_dump(struct jit_files *files, const struct raw_mapping *mapping);
/** Reads the jitdump, or else the perf map. True if the table's times are those of the samples. */
bool jit_files_read(struct jit_files *files, struct jit_table *table, struct profile *profile);
void jit_files_deinit(struct jit_files *files);
