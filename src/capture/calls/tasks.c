/* The traced threads, and the address spaces that they keep alive. */
#include <sys/ptrace.h>

#include "base/clock.h"
#include "capture/calls/counter.h"

struct task *task_find(const struct call_counter *counter, pid_t tid)
{
	uint32_t id = map_get(&counter->task_ids, tid);
	return id == NO_ID ? NULL : counter->tasks.at[id];
}

struct task *task_add(struct call_counter *counter, pid_t tid)
{
	struct task *task = NEW(struct task);
	*task = (struct task){.ids = {tid, tid}, .table = NO_ID};
	*map_slot(&counter->task_ids, tid) = counter->tasks.count;
	vec_push(&counter->tasks, task);
	return task;
}

void task_remove(struct call_counter *counter, struct task *task)
{
	undisturbed_end(&task->call, (pid_t)task->ids.tid);
	task_set_image(counter, task, NULL);
	uint32_t id = map_get(&counter->task_ids, task->ids.tid);
	counter->tasks.at[id] = counter->tasks.at[--counter->tasks.count];
	*map_slot(&counter->task_ids, counter->tasks.at[id]->ids.tid) = id;
	*map_slot(&counter->task_ids, task->ids.tid) = NO_ID;
	vec_deinit(&task->disguises);
	free(task);
}

static void leave_image(struct call_counter *counter, struct task *task)
{
	struct image *image = task->image;
	/* Counts are not kept by thread, so the next one can go on in the same table. */
	if (task->table != NO_ID)
		vec_push(&image->idle_tables, task->table);
	if (--image->threads)
		return;
	counter_tally(counter, image);
	image_close(image);
}

void task_set_image(struct call_counter *counter, struct task *task, struct image *image)
{
	if (task->image)
		leave_image(counter, task);
	task->image = image;
	task->table = NO_ID;
	task->loading = task->borrows_image = false;
	task->disguises.count = 0;
	if (!image)
		return;
	image->threads++;
	if (task->ids.pid != task->ids.tid)
		return;
	uint32_t *latest = map_slot(&counter->latest_tenancy, task->ids.pid);
	vec_push(&counter->tenancies, {image, clock_now(), *latest});
	*latest = counter->tenancies.count - 1;
}

struct image *task_set_new_image(struct call_counter *counter, struct task *task)
{
	struct image *image = NEW(struct image);
	image->memory = -1;
	vec_push(&counter->images, image);
	task_set_image(counter, task, image);
	return image;
}

bool task_is_ending(const struct task *task)
{
	siginfo_t stop;
	return ptrace(PTRACE_GETSIGINFO, task->ids.tid, 0, &stop) < 0 ||
	       stop.si_code == (SIGTRAP | PTRACE_EVENT_EXIT << 8);
}
