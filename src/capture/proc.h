/* What the kernel tells of a live process. See proc(5). */
#pragma once

#include "base/error.h"
#include "process/tasks.h"

struct cpu_time {
	uint64_t user_ns, system_ns;
};

/** From a task's `stat` file. */
struct task_status {
	char name[TASK_NAME_SIZE];
	char state;       /* R while it runs or could, Z once it has ended */
	uint32_t threads; /* of its process, with those that wait to be collected */
	uint32_t parent;
	struct cpu_time time; /* with that of the children it has waited for */
	uint64_t started_ns;  /* since boot */
	uint64_t image;       /* changes at exec */
	int exit_signal, cpu;
};

static inline bool thread_has_ended(const struct task_status *status)
{
	return status->state == 'Z' || status->state == 'X';
}

/** `first` is of its first thread, which is a zombie as long as any other runs. */
static inline bool process_has_ended(const struct task_status *first)
{
	return first->state == 'Z' && first->threads == 1;
}

/** From a thread's `schedstat`. It tells whether the thread has run. */
struct progress {
	uint64_t cpu_ns;    /* behind by up to a tick while it runs */
	uint64_t queued_ns; /* ready to run, but waiting for a CPU */
	uint64_t turns;     /* how often it has been given a CPU */
};

static inline bool progress_equal(struct progress a, struct progress b)
{
	return a.cpu_ns == b.cpu_ns && a.turns == b.turns;
}

/** How often a thread has left a CPU, for each reason. */
struct switches {
	uint64_t slept, preempted;
};

/** A thread's files that are read time and again. Each is opened when it is first needed. */
struct thread_files {
	struct task_ids task;
	int stat, schedstat, status; /* -1 until then */
};

static inline struct thread_files thread_files_of(struct task_ids task)
{
	return (struct thread_files){task, -1, -1, -1};
}

/** They open again if they are read again. */
void thread_files_close(struct thread_files *files);
DEFINE_DEINIT(thread_files_close, struct thread_files)

/** These two are false if the thread is gone. */
bool thread_status(struct thread_files *files, struct task_status *ret);
bool thread_progress(struct thread_files *files, struct progress *ret);
struct switches thread_switches(struct thread_files *files);

/** Fails if /proc is absent, or belongs to another PID namespace. */
MUST_USE struct error *proc_check(void);
/** Opens one of a thread's files; -1 on failure. */
int proc_open(struct task_ids task, const char *name);
/** Reads an open file afresh, as far as it fits. */
bool proc_reread(int fd, char *text, size_t size);
/** The number in the line "KEY: NUMBER" of a thread's file, or UNKNOWN_FIELD. */
uint64_t proc_field(uint32_t tid, const char *name, const char *key, int base);
#define UNKNOWN_FIELD UINT64_MAX
/** Whether the thread has a handler for the signal. */
bool proc_catches(uint32_t tid, int signal);

/** Of the process as a whole. */
bool proc_status(uint32_t pid, struct task_status *ret);

/** Appends the names in a folder that are numbers. */
void proc_list(const char *folder, id_vec *ids);
void proc_list_threads(uint32_t pid, id_vec *tids);

/** Gives how many bytes could be read. */
size_t proc_read_some(uint32_t pid, uint64_t address, void *bytes, size_t size);
bool proc_read_memory(uint32_t pid, uint64_t address, void *bytes, size_t size);
