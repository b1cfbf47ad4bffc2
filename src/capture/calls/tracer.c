/* Deals with each stop of a traced thread. */
#include <errno.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/calls/counter.h"
#include "capture/proc.h"

/* An error of a thread that was killed meanwhile is none: that thread makes no more calls. */
static void check(struct call_counter *counter, const struct task *task, struct error *error)
{
	struct task_status status;
	if (error && !task_is_ending(task) && proc_status(task->ids.tid, &status))
		counter_give_up(counter, error_wrap(error, "%s", status.name));
	else
		error_destroy(error);
}

static void give_table(struct call_counter *counter, struct task *task)
{
	if (task->image && task->image->views.count && !counter->letting_go)
		check(counter, task, image_give_table(task->image, task->ids.tid, &task->table));
}

static pid_t event_message(const struct task *task)
{
	unsigned long message = 0;
	ptrace(PTRACE_GETEVENTMSG, task->ids.tid, 0, &message);
	return (pid_t)message;
}

static uint64_t clone_flags(const struct call_counter *counter, const struct task *parent,
                            int event)
{
	struct tracee_state state = {.call.number = NO_SYSTEM_CALL};
	counter->tracee->get(parent->ids.tid, &state);
	if (state.call.number == SYS_clone3)
		return ptrace(PTRACE_PEEKDATA, parent->ids.tid, state.call.arguments[0], 0);
	if (state.call.number == SYS_clone)
		return state.call.arguments[0];
	return event == PTRACE_EVENT_VFORK ? CLONE_VM : 0;
}

static void announce_child(struct call_counter *counter, const struct task *parent, int event)
{
	pid_t tid = event_message(parent);
	struct task *child = task_find(counter, tid);
	siginfo_t ignored;
	/* It may have been killed, and reaped, before we heard of it. */
	if (!child &&
	    (!tid || waitid(P_PID, tid, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) < 0))
		return;
	child = child ? child : task_add(counter, tid);
	child->announced = true;
	uint64_t flags = parent->image ? clone_flags(counter, parent, event) : CLONE_VM;
	if (flags & CLONE_THREAD)
		child->ids.pid = parent->ids.pid;
	if (flags & CLONE_VM) {
		task_set_image(counter, child, parent->image);
		child->borrows_image = !(flags & CLONE_THREAD);
	} else {
		/* Without its memory we can patch no more in it, which shows if that is needed. */
		error_destroy(image_init_fork(task_set_new_image(counter, child), parent->image,
		                              parent->table, child->ids));
		child->forked_in_crowd = parent->image->threads > 1;
		vec_each (disguise, &parent->disguises)
			vec_push(&child->disguises, *disguise);
	}
	if (child->held_status)
		tracer_release(counter, child);
}

static void enter_program(struct call_counter *counter, struct task *task)
{
	/* A thread that runs exec takes the id of the first thread, and its own is never reported.
	 */
	struct task *former = task_find(counter, event_message(task));
	if (former && former != task) {
		undisturbed_end(&task->call, 0);
		task_remove(counter, former);
	}
	task_set_image(counter, task, NULL);
	struct tracee_state state;
	if (!counter->letting_go && seize_costs_privilege(task->ids.tid))
		check(counter, task,
		      error_new("it has privileges that it cannot keep under ptrace"));
	if (counter->letting_go)
		seize_restore_privilege(task->ids.tid);
	if (counter->letting_go || !counter->tracee->get(task->ids.tid, &state))
		return;
	if (!state.native)
		profile_note(counter->session->profile, "calls in 32-bit programs are not counted");
	if (!state.native || remote_run(task->ids.tid, PTRACE_SYSCALL) != SYSTEM_CALL_STOP)
		return;
	check(counter, task, image_init(task_set_new_image(counter, task), task->ids));
	give_table(counter, task);
	if (task->table != NO_ID)
		modules_update(counter, task);
	/* If it has been killed, its program is not patched, but neither has it run. */
	task->loading = task_is_ending(task);
}

static void see_exit(struct call_counter *counter, struct task *task)
{
	struct tracee_state state;
	if (!task->image || task->image->ending || counter->letting_go ||
	    !counter->tracee->get(task->ids.tid, &state))
		return;
	/* Killed in the midst of exec, it may have left its image's memory already. */
	if (state.call.number == SYS_execve || state.call.number == SYS_execveat)
		return;
	/* Only that call ends one thread alone. Another process may live on in the same memory. */
	if (state.call.number == SYS_exit && task->image->threads > 2)
		return;
	modules_take_stock(counter, task);
	task->image->ending = state.call.number != SYS_exit && !task->borrows_image;
}

static void see_system_call(struct call_counter *counter, struct task *task)
{
	struct tracee_state state;
	undisturbed_step(&task->call, task->ids.tid);
	if (!counter->tracee->get(task->ids.tid, &state) || state.call.result == -ENOSYS)
		return;
	/* The loader closes a library once it has mapped it, long before any of its code runs. */
	if (task->loading && state.call.number == SYS_close)
		modules_update(counter, task);
	else if (task->disguises.count)
		signals_returned(counter, task, &state);
}

static void start(struct call_counter *counter, struct task *task)
{
	task->started = true;
	give_table(counter, task);
	if (task->forked_in_crowd && task->table != NO_ID && !counter->letting_go)
		modules_update(counter, task);
}

/* This and the next give the signal that the thread must take. */
static int see_signal(struct call_counter *counter, struct task *task, int number)
{
	if (number == BELL_SIGNAL && watch_answer(counter, task))
		return 0;
	undisturbed_stop(&task->call, task->ids.tid, number);
	return signals_prepare(counter, task) ? number : 0;
}

static int see_stop(struct call_counter *counter, struct task *task, int number, int event)
{
	if (!task->started)
		start(counter, task);
	if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK ||
	    event == PTRACE_EVENT_CLONE)
		announce_child(counter, task, event);
	else if (event == PTRACE_EVENT_EXEC)
		enter_program(counter, task);
	else if (event == PTRACE_EVENT_EXIT)
		see_exit(counter, task);
	else if (number == SYSTEM_CALL_STOP)
		see_system_call(counter, task);
	else if (event)
		undisturbed_stop(&task->call, task->ids.tid, 0);
	else
		return see_signal(counter, task, number);
	return 0;
}

static void resume(struct call_counter *counter, struct task *task, long passed, bool in_group_stop)
{
	pid_t tid = task->ids.tid;
	bool unfinished = task->disguises.count || undisturbed_is_open(&task->call);
	if (counter->letting_go && !unfinished) {
		ptrace(PTRACE_DETACH, tid, 0, passed);
		task_remove(counter, task);
	} else if (in_group_stop) {
		ptrace(PTRACE_LISTEN, tid, 0, 0);
	} else {
		ptrace(task->loading || unfinished ? PTRACE_SYSCALL : PTRACE_CONT, tid, 0, passed);
	}
}

void tracer_hold(struct task *task, int status)
{
	task->held_status = status;
	task->held_since = clock_now();
}

static void take_stop(struct call_counter *counter, struct task *task, int status)
{
	int number = WSTOPSIG(status), event = status >> 16;
	if (!task->announced && !counter->letting_go) {
		tracer_hold(task, status);
		return;
	}
	int passed = see_stop(counter, task, number, event);
	/* Had it been killed meanwhile, this would skip the stop at its exit. */
	if (event != PTRACE_EVENT_EXIT && task->image && task_is_ending(task))
		return;
	if (!task->held_status)
		resume(counter, task, passed, event == PTRACE_EVENT_STOP && number != SIGTRAP);
}

void tracer_release(struct call_counter *counter, struct task *task)
{
	int status = task->held_status;
	task->held_status = 0;
	take_stop(counter, task, status);
}

void calls_take_report(struct call_counter *counter, pid_t tid, int status)
{
	struct task *task = task_find(counter, tid);
	if (WIFSTOPPED(status))
		take_stop(counter, task ? task : task_add(counter, tid), status);
	else if (task)
		task_remove(counter, task);
}
