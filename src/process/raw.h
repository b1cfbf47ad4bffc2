/* Events as a sampler or a perf.data file gives them: runtime addresses, and no names. */
#pragma once

#include "arch/registers.h"
#include "base/index.h"
#include "base/mem.h"
#include "unwind/memory.h"

struct task_ids {
	uint32_t pid, tid;
};

#define VDSO_PATH "[vdso]"

/** Executable memory. */
struct raw_mapping {
	uint32_t pid;
	uint64_t time;
	uint64_t start, end, offset;
	const char *path; /* as the kernel names it; "" or "//anon" if there is no file */
	uint64_t device, inode, generation; /* 0 if not known */
	struct bytes build_id;              /* empty if not known */
};

/** The same for all parts of one mapping of one file. */
static inline uint32_t raw_mapping_origin(const struct raw_mapping *raw)
{
	return raw->inode ? hash_pair(raw->inode, raw->start - raw->offset) : 0;
}

/** Its path, without the mark that the kernel gives a deleted file. Free it. */
static inline char *raw_mapping_file(const struct raw_mapping *raw)
{
	static const char mark[] = " (deleted)";
	char *path = mem_string(raw->path);
	if (ends_with(path, mark))
		path[strlen(path) - strlen(mark)] = 0;
	return path;
}

/** An address of a stack that someone else has followed. */
struct raw_frame {
	uint64_t address;
	bool in_kernel;
	bool is_return;
};

struct raw_sample {
	struct task_ids task;
	uint32_t event;
	uint64_t time, weight;
	uint64_t repeats; /* how many more samples are summed in its weight */
	/** Innermost first. With registers, only those in the kernel. */
	const struct raw_frame *frames;
	size_t frame_count;
	/** Without registers: whether `frames` is known to reach the root. */
	bool frames_are_whole;
	/** It was in the kernel, but where is not known. */
	bool in_system_call;
	/** The thread's state in user mode, if `layout` is not NULL. */
	const struct register_layout *layout;
	struct registers registers;
	struct thread_memory *memory;
	size_t frame_limit; /* if not 0, a walk from the registers goes no further */
};
