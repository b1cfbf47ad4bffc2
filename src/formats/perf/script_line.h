/* The lines that `perf script` prints. Texts point into the line, which a match cuts up. */
#pragma once

#include "profile/profile.h"

/** `COMMAND [PID/]TID [[CPU]] [TIME:] [PERIOD] [EVENT:] REST` */
struct script_heading {
	const char *command;
	const char *event;     /* or NULL */
	uint32_t pid, tid;     /* or NO_ID */
	uint64_t time, period; /* or UNKNOWN */
	char *rest; /* a tracepoint's fields, or the one frame of a sample with no stack */
};

/** `ADDRESS [SYMBOL[+OFFSET]] [(BINARY)]` */
struct script_frame {
	uint64_t address;
	const char *symbol, *binary; /* NULL if not known */
	bool inlined;                /* into the next frame */
};

bool script_parse_heading(char *line, struct script_heading *ret);
/** Where the frame starts in a heading's `rest`: `-F +addr` puts an address of data before it. */
char *script_own_frame(char *rest);
bool script_parse_frame(char *line, struct script_frame *ret);
