/* Turns raw events, in order of time, into a profile. It serves live recording and imports alike.
 */
#pragma once

#include "process/jit/files.h"
#include "process/namer.h"
#include "process/tasks.h"
#include "profile/writer.h"

/** Where binaries come from. It owns the objects that it gives, and outlives the converter. */
struct object_source {
	/**
	 * The file or vdso of a mapping; an OBJECT_MISSING if it cannot be had as it ran; NULL if
	 * it is mere memory for generated code.
	 */
	struct object *(*find)(struct object_source *source, const struct raw_mapping *mapping);
	/** Reads a process's memory now. NULL if the processes are not there to ask. */
	bool (*read_memory)(uint32_t pid, uint64_t address, void *bytes, size_t size);
	/**
	 * Fills in where a process keeps its perf map; false if that is only assumed. `started_ns`
	 * comes in as the start of the run. NULL if generated code is not to be named.
	 */
	bool (*find_jit_home)(struct object_source *source, uint32_t pid, struct jit_home *home);
	const char *kernel_symbols; /* a file such as /proc/kallsyms for this very boot, or NULL */
};

enum stub_work { STUB_NONE, STUB_COUNTING, STUB_SETTING_UP };

/** The code that counting calls has added to the program. */
struct stub_source {
	/** Where the sample is in such code, makes `registers` the program's own. */
	enum stub_work (*leave)(struct stub_source *source, const struct raw_sample *sample,
	                        struct registers *registers);
};

struct converter {
	struct profile *profile;
	struct object_source *source;
	struct profile_writer *writer; /* if not NULL, it is told of each sample and change */
	struct stub_source *stubs;     /* or NULL */
	uint64_t start_time;           /* samples' times count from here */
	/** The caller reports forks, renames, execs and exits straight to this. */
	struct tasks tasks;

	struct namer *namer;
	struct object *kernel, *nowhere;
	/** The parts of the kernel that are not where its symbols say. The caller may fill it. */
	struct address_space kernel_space;
	VEC(struct object *) own_objects;
	uint32_t system_call;  /* the location that stands for the kernel as a whole */
	uint32_t counting;     /* and the one for the cost of counting calls */
	id_vec locations;      /* of the latest walk, innermost first */
	bool names_need_times; /* some process has a jitdump file */
	bool met_unmapped;     /* the latest walk came to an address in no known mapping */
};

struct converter *converter_create(struct profile *profile, struct object_source *source);
void converter_destroy(struct converter *converter);
DEFINE_DESTROY(converter_destroy, struct converter)

/** A runtime address in the mapping, less this, is one in `binary`. */
uint64_t converter_bias(const struct binary *binary, const struct raw_mapping *raw);
void converter_map(struct converter *converter, const struct raw_mapping *raw);
/**
 * Memory without a file, just mapped, may hold code that was moved there before we first looked.
 * `file` is the lowest mapping of the binary that it would belong to.
 */
void converter_suspect_copy(struct converter *converter, const struct raw_mapping *memory,
                            const struct raw_mapping *file);

/** Follows a sample's stack into `locations`. After this its memory is no longer needed. */
enum walk_end converter_walk(struct converter *converter, const struct raw_sample *sample);
/** The id of the stack that converter_walk has just followed. */
uint32_t converter_stack(struct converter *converter, struct task_ids task, enum walk_end end);
/** Of `sample`, only the task, event, time and weight are used. */
struct profile_sample converter_row(struct converter *converter, const struct raw_sample *sample,
                                    uint32_t stack);
void converter_put(struct converter *converter, struct profile_sample row);
/** The two above in one. */
void converter_add(struct converter *converter, const struct raw_sample *sample, uint32_t stack);
/** Adds a sample with the stack that converter_walk has just followed. */
void converter_add_walked(struct converter *converter, const struct raw_sample *sample,
                          enum walk_end end);
/** Follows a sample's stack and adds it. */
enum walk_end converter_sample(struct converter *converter, const struct raw_sample *sample);

/** Puts a finished sample in the profile and its file. */
void converter_add_row(struct converter *converter, const struct profile_sample *row);
/** Names generated code, and adds the samples that had to wait for that. */
void converter_end_samples(struct converter *converter);
/** Enters the names that are ready. With `last`, it waits for all, and no event may follow. */
void converter_settle(struct converter *converter, bool last);
