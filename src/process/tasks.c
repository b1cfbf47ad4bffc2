#include "process/tasks.h"

#include <stdio.h>

static void set_name(char *name, const char *text)
{
	snprintf(name, TASK_NAME_SIZE, "%s", text);
}

/* The slot of `table` for `key`. An id's slot is used again when the kernel reuses the id. */
#define SLOT(ids, table, key)                       \
	({                                          \
		uint32_t *id_ = map_slot(ids, key); \
		if (*id_ == NO_ID) {                \
			*id_ = (table)->count;      \
			vec_push(table, NULL);      \
		}                                   \
		&(table)->at[*id_];                 \
	})

struct process *tasks_process(struct tasks *tasks, uint32_t pid)
{
	struct process **slot = SLOT(&tasks->process_ids, &tasks->processes, pid);
	if (!*slot) {
		*slot = NEW(struct process);
		(*slot)->pid = pid;
		(*slot)->image = ++tasks->images;
	}
	return *slot;
}

static void end_process(struct process **slot)
{
	space_deinit(&(*slot)->space);
	free(TAKE(*slot));
}

static void end_thread(struct tasks *tasks, struct thread **slot)
{
	AUTO(free) struct thread *thread = TAKE(*slot);
	vec_deinit(&thread->locations);
	vec_deinit(&thread->stacks);
	if (--thread->process->thread_count == 0)
		end_process(
		        &tasks->processes.at[map_get(&tasks->process_ids, thread->process->pid)]);
}

struct thread *tasks_thread(struct tasks *tasks, struct task_ids ids)
{
	struct thread **slot = SLOT(&tasks->thread_ids, &tasks->threads, ids.tid);
	if (*slot && (*slot)->process->pid != ids.pid)
		end_thread(tasks, slot);
	if (!*slot) {
		struct thread *thread = *slot = NEW(struct thread);
		thread->tid = ids.tid;
		thread->row = NO_ID;
		thread->process = tasks_process(tasks, ids.pid);
		thread->process->thread_count++;
		set_name(thread->name, thread->process->name);
		if (tasks->on_thread)
			tasks->on_thread(tasks->context, ids);
	}
	return *slot;
}

struct process *tasks_find_process(const struct tasks *tasks, uint32_t pid)
{
	uint32_t id = map_get(&tasks->process_ids, pid);
	return id == NO_ID ? NULL : tasks->processes.at[id];
}

struct thread *tasks_find_thread(const struct tasks *tasks, uint32_t tid)
{
	uint32_t id = map_get(&tasks->thread_ids, tid);
	return id == NO_ID ? NULL : tasks->threads.at[id];
}

void tasks_deinit(struct tasks *tasks)
{
	vec_each (slot, &tasks->threads)
		if (*slot)
			end_thread(tasks, slot);
	vec_each (slot, &tasks->processes)
		if (*slot)
			end_process(slot);
	map_deinit(&tasks->thread_ids);
	map_deinit(&tasks->process_ids);
	vec_deinit(&tasks->threads);
	vec_deinit(&tasks->processes);
}

static void start_image(struct tasks *tasks, struct process *process)
{
	space_deinit(&process->space);
	process->program = process->generated = process->inherited = NULL;
	process->image = ++tasks->images;
}

void tasks_fork(struct tasks *tasks, struct task_ids child, struct task_ids parent)
{
	if (child.tid == parent.tid)
		return;
	struct thread *thread = tasks_thread(tasks, child);
	const struct thread *creator = tasks_thread(tasks, parent);
	thread->row = NO_ID;
	set_name(thread->name, creator->name);
	if (child.pid == parent.pid)
		return;
	start_image(tasks, thread->process);
	set_name(thread->process->name, creator->name);
	thread->process->program = creator->process->program;
	thread->process->inherited = creator->process->generated ? creator->process->generated
	                                                         : creator->process->inherited;
	space_copy(&thread->process->space, &creator->process->space);
}

void tasks_rename(struct tasks *tasks, struct task_ids ids, const char *name)
{
	struct thread *thread = tasks_thread(tasks, ids);
	if (strncmp(thread->name, name, TASK_NAME_SIZE - 1) != 0)
		thread->row = NO_ID;
	set_name(thread->name, name);
	if (ids.pid == ids.tid)
		set_name(thread->process->name, name);
}

void tasks_exec(struct tasks *tasks, struct task_ids ids, const char *name)
{
	struct process *process = tasks_thread(tasks, ids)->process;
	start_image(tasks, process);
	process->starting = true;
	tasks_rename(tasks, ids, name);
}

void tasks_exit(struct tasks *tasks, struct task_ids ids)
{
	uint32_t id = map_get(&tasks->thread_ids, ids.tid);
	if (id != NO_ID && tasks->threads.at[id])
		end_thread(tasks, &tasks->threads.at[id]);
}
