/*
 * The file that the -pg runtime keeps up while a program runs: a header, then records that any of
 * its processes append. It is little-endian. A record that was never written reads as zeros.
 */
#pragma once

#include <fcntl.h>

#include "base/arc_table.h"

#define PG_MAGIC "\x89TP-PG\r\n"

enum { PG_VERSION = 1, PG_ALIGNMENT = 8, PG_BUILD_ID_LIMIT = 64 };

/** `truprof record` locks this byte of a folder while it writes the profile.tp there. */
static inline struct flock pg_recording_lock(short type)
{
	return (struct flock){.l_type = type, .l_start = 0x7470, .l_len = 1};
}

struct pg_header {
	char magic[8];
	uint32_t version;
	uint32_t processes;    /* how many have had a number, from 1 */
	uint64_t size;         /* given out so far, which the file may not have reached */
	uint64_t start_ns;     /* since the epoch */
	uint64_t founder;      /* tells the first process from all others, even after an exec */
	uint64_t tick_ns;      /* the time between two samples of a thread */
	uint64_t unsampled_ns; /* in the processes that have ended normally */
	uint32_t ended;        /* how many those are */
	uint32_t incomplete;   /* some results could not be kept in the file */
};

enum pg_kind { PG_COMMAND = 1, PG_OBJECT, PG_ARCS };

/** A PG_COMMAND is followed by its words, each with a NUL. */
struct pg_record {
	uint32_t kind;
	uint32_t size; /* with this header */
	uint32_t pid;
	uint32_t process;
	uint32_t family; /* the process that ran the program, of which this is one or a fork */
	uint32_t arcs;   /* in a PG_ARCS: how many `struct arc` end the record */
};

/**
 * A binary in memory, followed by its path. One from the program's start serves its whole family.
 * When a later one is unloaded, it and the arcs that touch it get the same, rising, tag.
 */
struct pg_object {
	struct pg_record record;
	uint64_t start, end, bias;
	uint64_t inode, seen_ns; /* since the epoch */
	uint32_t is_program, from_start;
	uint32_t unloaded;
	uint32_t build_id_size;
	uint8_t build_id[PG_BUILD_ID_LIMIT];
};

/** Marks the `to` of an arc that is a thread's id. Its count is nanoseconds spent at `from`. */
#define PG_SAMPLE (UINT64_C(1) << 63)
/** Marks the `to` of an arc that has a tag. */
#define PG_RETIRED (UINT64_C(1) << 62)
