/* Finding the debug information that was split from a binary. Safe from any thread. */
#pragma once

#include "base/interner.h"
#include "binary/binary.h"

/** How much is wanted of an address's source. Each is quicker to find than the one before. */
enum source_detail {
	DETAIL_LINES,
	DETAIL_INLINES, /* inlined functions, but perhaps no line of the address itself */
	DETAIL_FUNCTIONS,
};

struct debug_search {
	const char *root; /* a folder to look in before "/": a sysroot or /proc/PID/root; or NULL */
	bool debuginfod;  /* the user allows downloads */
	enum source_detail detail;
	const char *binary_path; /* where split DWARF may lie beside; the resolver sets it */
};

bool debug_file_has_dwarf(const struct binary *file);

/**
 * The separate debug file that provably belongs to `binary`, or else its MiniDebugInfo. NULL if
 * there is neither, or the binary lacks nothing. Problems go to `notes`.
 */
struct binary *debug_file_find(const struct binary *binary, const struct debug_search *search,
                               struct interner *notes);
/** The file into which dwz moved a part of the DWARF of `file`, or NULL. */
struct binary *debug_file_find_supplement(const struct binary *file,
                                          const struct debug_search *search,
                                          struct interner *notes);
