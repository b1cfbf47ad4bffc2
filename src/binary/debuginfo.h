/* Source lines, inlined frames and subprograms, from DWARF. A handle belongs to one thread. */
#pragma once

#include "binary/debug_file.h"

enum { MD5_SIZE = 16 };

/** Any text may be NULL and any line 0. The texts live as long as the debuginfo. */
struct source_frame {
	const char *name;         /* as in the source; for inlined C++, perhaps with its scopes */
	const char *linkage_name; /* mangled */
	const char *file;
	const uint8_t *file_md5; /* of its contents when it was compiled, or NULL */
	const char *declared_file;
	uint32_t line, declared_line;
};

struct source_unit {
	const char *name;
	uint32_t language; /* a DW_LANG_ value, or 0 */
};

struct subprogram {
	uint64_t entry;
	const struct range *ranges; /* valid until the next call on the debuginfo */
	size_t range_count;
	const char *name, *linkage_name;
};

struct debuginfo;

/**
 * `file` holds the DWARF: the binary itself or its debug file. NULL if it has none. The arguments
 * must outlive the result. Damage costs what is damaged, and is reported in `notes`.
 */
struct debuginfo *debuginfo_create(const struct binary *file, const struct debug_search *search,
                                   struct interner *notes);
void debuginfo_destroy(struct debuginfo *info);

/**
 * The frames at `address`, from the innermost inlined function out to the one that holds the code;
 * none without line information. The array is valid until the next call.
 */
size_t debuginfo_frames(struct debuginfo *info, struct elf_addr address,
                        const struct source_frame **ret);
bool debuginfo_unit(struct debuginfo *info, struct elf_addr address, struct source_unit *ret);
/** The out-of-line subprogram whose ranges hold `address`, or else the first that starts before
 * `end`. */
bool debuginfo_subprogram(struct debuginfo *info, struct elf_addr address, struct elf_addr end,
                          struct subprogram *ret);
