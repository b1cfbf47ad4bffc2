/* The threads and processes that are alive, with their names and address spaces. */
#pragma once

#include "base/map.h"
#include "process/raw.h"
#include "process/space.h"

enum { TASK_NAME_SIZE = 16 };

struct process {
	uint32_t pid;
	char name[TASK_NAME_SIZE];
	struct address_space space;
	struct object *program;   /* the first file that exec mapped */
	struct object *generated; /* its code that no file holds; NULL until there is some */
	struct object *inherited; /* the generated code that it was forked with, or NULL */
	bool starting; /* it has begun an exec, and has not been seen in user mode since */
	size_t thread_count;
	uint32_t image; /* differs for each program that any process runs */
};

struct thread {
	uint32_t tid;
	char name[TASK_NAME_SIZE];
	struct process *process;
	uint32_t row; /* in the profile's threads; NO_ID until it has a sample, or after a change */
	uint32_t row_image; /* the process's image when the row was made */
	/* Its latest stack, from the root: most of the next one will be the same. */
	id_vec locations, stacks;
};

/** Zero-initialise it. */
struct tasks {
	struct map thread_ids, process_ids;
	VEC(struct thread *) threads; /* NULL where one has ended */
	VEC(struct process *) processes;
	uint32_t images;
	/** If not NULL, it is told of each thread that is added. It must not change the tasks. */
	void (*on_thread)(void *context, struct task_ids ids);
	void *context;
};

void tasks_deinit(struct tasks *tasks);

/** These two add the task if it is not known. */
struct process *tasks_process(struct tasks *tasks, uint32_t pid);
struct thread *tasks_thread(struct tasks *tasks, struct task_ids ids);

/** These two give NULL if it is not known, or has ended. */
struct process *tasks_find_process(const struct tasks *tasks, uint32_t pid);
struct thread *tasks_find_thread(const struct tasks *tasks, uint32_t tid);

void tasks_fork(struct tasks *tasks, struct task_ids child, struct task_ids parent);
void tasks_rename(struct tasks *tasks, struct task_ids ids, const char *name);
void tasks_exec(struct tasks *tasks, struct task_ids ids, const char *name);
void tasks_exit(struct tasks *tasks, struct task_ids ids);
