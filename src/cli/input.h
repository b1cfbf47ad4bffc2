/* The options of every command that reads profiles, and the reading itself. */
#pragma once

#include "analysis/filter.h"
#include "analysis/groups.h"
#include "analysis/merge.h"
#include "cli/command.h"
#include "formats/format.h"

/** Make this the first member of a command's options, and put INPUT_OPTIONS among its rows. */
struct input_options {
	const char *exe, *sysroot, *event, *time;
	bool no_inline;
	enum source_detail detail; /* lowered by a command that will show less */
	struct filter filter;
};

#define INPUT_OPTION(name, kind, field, value_name, help)                              \
	{                                                                              \
		name, 0, kind, offsetof(struct input_options, field), value_name, help \
	}

/* clang-format off */
/** Those that say where binaries are. */
#define INPUT_BINARY_OPTIONS \
	INPUT_OPTION("exe", OPTION_TEXT, exe, "BINARY", "the program, for formats that do not name it"), \
	INPUT_OPTION("sysroot", OPTION_TEXT, sysroot, "DIR", "look for binaries under DIR")

#define INPUT_OPTIONS \
	INPUT_OPTION("event", OPTION_TEXT, event, "NAME", "the event to show (default: the first)"), \
	INPUT_OPTION("no-inline", OPTION_FLAG, no_inline, NULL, "only machine-code functions, not inlined ones"), \
	INPUT_OPTION("focus", OPTION_LIST, filter.focus, "NAME", "keep only stacks that hold this function"), \
	INPUT_OPTION("ignore", OPTION_LIST, filter.ignore, "NAME", "drop stacks that hold this function"), \
	INPUT_OPTION("thread", OPTION_LIST, filter.threads, "NAME", "keep only this thread, by name or id"), \
	INPUT_OPTION("process", OPTION_LIST, filter.processes, "NAME", "keep only this process, by name or id"), \
	INPUT_OPTION("run", OPTION_LIST, filter.runs, "NAME", "keep only this run of a merged profile"), \
	INPUT_OPTION("time", OPTION_TEXT, time, "FROM-TO", "keep only these seconds, as in 1.5-3 or 2-"), \
	INPUT_BINARY_OPTIONS
/* clang-format on */

struct input {
	struct profile *profile;
	struct view view; /* by function */
};

/** Reads, sums and filters `count` files, or with none the default one. Zero `ret` first. */
MUST_USE struct error *input_load(const struct input_options *options, char *const *paths,
                                  size_t count, bool keep_times, struct input *ret);
void input_deinit(struct input *input);
DEFINE_DEINIT(input_deinit, struct input)

/** How to write the input out as it was asked to be shown. */
struct write_options input_write_options(const struct input_options *options,
                                         const struct input *input);

struct read_options input_reading(const struct input_options *options, bool keep_times);
/** Adds each file in turn, as a run named after it. */
MUST_USE struct error *input_merge(struct merger *merger, char *const *paths, size_t count,
                                   const struct read_options *options);

/** Tells what a result that is not for reading leaves unsaid, on standard error. */
void input_warn(const struct profile *profile);
/** For text that has the quality line and the notes, but may be going to a script. */
void input_warn_beside_text(const struct profile *profile);
