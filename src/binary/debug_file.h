/* Finding the debug information that was split from a binary. */
#pragma once

#include "base/interner.h"
#include "binary/binary.h"

struct debug_search {
	const char *root; /* a folder to look in before "/": a sysroot or /proc/PID/root; or NULL */
	bool debuginfod;  /* the user allows downloads */
};

/** The separate debug file that provably belongs to `binary`, or NULL. Problems go to `notes`. */
struct binary *debug_file_find(const struct binary *binary, const struct debug_search *search,
                               struct interner *notes);
