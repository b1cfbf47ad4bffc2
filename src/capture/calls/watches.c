/* Answers the few functions that call the tracer before they run. */
#include <link.h>
#include <sys/syscall.h>

#include "capture/calls/counter.h"
#include "capture/proc.h"

/* From version 2 on, each namespace of dlmopen has its own record, and one follows another. */
static int loader_state(const struct image *image, const struct module *loader)
{
	enum { NAMESPACE_LIMIT = 16 };
	struct r_debug debug = {.r_state = RT_CONSISTENT};
	uint64_t address = loader->subject->loader_state;
	address += address ? loader->bias : 0;
	for (int i = 0; i < NAMESPACE_LIMIT && address; i++)
		if (!image_read(image, address, &debug, sizeof(debug)) ||
		    debug.r_state != RT_CONSISTENT || debug.r_version < 2 ||
		    !image_read(image, address + sizeof(debug), &address, sizeof(address)))
			break;
	return debug.r_state;
}

static void answer_loader(struct call_counter *counter, struct task *task,
                          const struct module *loader)
{
	int state = loader_state(task->image, loader);
	/* Return addresses mean something only while their library is there. */
	if (state == RT_DELETE) {
		modules_read_slots(task->image);
		counter_tally(counter, task->image);
		return;
	}
	/* Its next call comes too late: by then it has run the resolvers of ifuncs. */
	task->loading = state == RT_ADD;
	modules_update(counter, task);
}

static void answer_system_call(struct call_counter *counter, struct task *task,
                               const struct system_call *call)
{
	struct task_status status = {.name = "the program"};
	if (call->number == SYS_execve) {
		modules_take_stock(counter, task);
		return;
	}
	proc_status(task->ids.pid, &status);
	if (call->number == SYS_ptrace) {
		counter_give_up(counter,
		                error_new("%s uses ptrace, which counting needs", status.name));
		counter_hold_for_others(counter, task);
	} else if (counter->tracee->takes_table_register(call)) {
		counter_give_up(counter,
		                error_new("%s has its own use for %s, which counting needs",
		                          status.name, counter->tracee->table_register));
		counter->tracee->set_table(task->ids.tid, 0);
	}
}

static void answer(struct call_counter *counter, struct task *task, struct stub_place place,
                   const uint64_t *arguments)
{
	const struct subject *subject = place.module->subject;
	uint32_t function =
	        patch_function_at(&subject->code, subject->plan.base + place.spot->original);
	struct system_call call = {.arguments = {arguments[0]}};
	switch (map_get(&subject->watches, function)) {
	case WATCHED_LOADER:
		answer_loader(counter, task, place.module);
		return;
	case WATCHED_EXEC:
		call.number = SYS_execve;
		break;
	case WATCHED_PTRACE:
		call.number = SYS_ptrace;
		break;
	case WATCHED_TABLE_REGISTER:
		call.number = counter->tracee->table_register_call;
		break;
	default:
		call = (struct system_call){(int)arguments[0], {arguments[1]}};
	}
	answer_system_call(counter, task, &call);
}

bool watch_answer(struct call_counter *counter, struct task *task)
{
	struct tracee_state state;
	if (task->table == NO_ID || !counter->tracee->get(task->ids.tid, &state))
		return false;
	const module_vec *modules = &task->image->modules;
	const struct module *module = stub_place_in(modules, state.pc, 0).module;
	uint32_t *ringing = &task->image->pool->tables.at[task->table].arcs->spare[TABLE_RINGING];
	if (!module || state.pc != module->stubs + module->subject->plan.doorbell || !*ringing)
		return false;
	*ringing = false;
	uint64_t arguments[2], caller;
	if (!image_read(task->image, state.sp - counter->tracee->saved_arguments, arguments,
	                sizeof(arguments)) ||
	    !image_read(task->image, state.sp, &caller, sizeof(caller)))
		return true;
	struct stub_place place = stub_place_in(modules, caller, 0);
	if (place.spot && !counter->letting_go)
		answer(counter, task, place, arguments);
	return true;
}
