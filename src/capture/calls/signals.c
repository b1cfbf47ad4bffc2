/*
 * A signal handler may unwind the stack, or look at the place of a fault, so it must not find the
 * thread in a stub. Mostly the thread can be stepped out of it first. Otherwise the handler is
 * shown the instruction's own address, and the thread is put back when the handler returns.
 */
#include <sys/ptrace.h>

#include "capture/calls/counter.h"
#include "capture/proc.h"

#define SIGNAL_BIT(number) (UINT64_C(1) << ((number)-1))
#define FAULTS                                                                                \
	(SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) | SIGNAL_BIT(SIGFPE) | \
	 SIGNAL_BIT(SIGTRAP))

/* A stub may hold a whole loop. Handlers that never return leave disguises behind. */
enum { MOVED_STEP_LIMIT = 8, DISGUISE_LIMIT = 64 };

struct position {
	struct tracee_state state;
	struct stub_place place;
};

/* False unless the thread is in a stub. */
static bool locate(const struct call_counter *counter, const struct task *task,
                   struct position *ret)
{
	if (!counter->tracee->get(task->ids.tid, &ret->state))
		return false;
	ret->place = stub_place_in(&task->image->modules, ret->state.pc, 0);
	return ret->place.module;
}

static bool can_step(const struct position *position, size_t *moved_steps)
{
	const struct module *module = position->place.module;
	const struct spot *spot = position->place.spot;
	if (!spot)
		return position->state.pc - module->stubs < module->subject->plan.bell_routines;
	if (spot->flags & SPOT_NO_STEP)
		return false;
	return spot->flags & SPOT_COUNTING || spot->depth || ++*moved_steps <= MOVED_STEP_LIMIT;
}

/* False if the thread has been killed. */
static bool step_out(const struct call_counter *counter, const struct task *task,
                     struct position *position)
{
	size_t moved_steps = 0;
	if (!can_step(position, &moved_steps))
		return true;
	pid_t tid = task->ids.tid;
	uint64_t mask = remote_block_signals(tid, ~FAULTS);
	/* A step's trap that found itself blocked would take the program's handler away. */
	remote_block_signals(tid, (mask | ~FAULTS) & ~SIGNAL_BIT(SIGTRAP));
	int stop;
	do
		stop = remote_run(tid, PTRACE_SINGLESTEP);
	while (locate(counter, task, position) && stop == SIGTRAP &&
	       can_step(position, &moved_steps));
	remote_block_signals(tid, mask);
	/* A fault comes again by itself. A signal of that kind that was sent does not. */
	siginfo_t other;
	if (stop && ptrace(PTRACE_GETSIGINFO, tid, 0, &other) == 0 && other.si_code <= 0)
		tgkill((pid_t)task->ids.pid, tid, stop);
	return stop;
}

static void disguise(const struct call_counter *counter, struct task *task,
                     const struct position *position, siginfo_t *signal)
{
	const struct spot *spot = position->place.spot;
	if (!spot || !(spot->flags & SPOT_PRISTINE))
		return;
	struct disguise disguise = {stub_place_original(position->place),
	                            position->state.sp + spot->depth, position->state.pc};
	/* The handler's frame will overwrite what the stub has saved, so that must start again. */
	if (spot->depth) {
		while (spot->depth)
			spot--;
		disguise.resume = position->place.module->stubs + spot->offset;
	}
	if (signal->si_code > 0 && (uintptr_t)signal->si_addr == position->state.pc)
		signal->si_addr = (void *)disguise.pc; /* NOLINT(performance-no-int-to-ptr) */
	counter->tracee->move(task->ids.tid, disguise.pc, disguise.sp);
	if (task->disguises.count == DISGUISE_LIMIT)
		memmove(task->disguises.at, task->disguises.at + 1,
		        --task->disguises.count * sizeof(disguise));
	vec_push(&task->disguises, disguise);
}

bool signals_prepare(struct call_counter *counter, struct task *task)
{
	struct position position;
	siginfo_t signal;
	if (!task->image || !locate(counter, task, &position) ||
	    ptrace(PTRACE_GETSIGINFO, task->ids.tid, 0, &signal) < 0 ||
	    !proc_catches(task->ids.tid, signal.si_signo))
		return true;
	bool is_fault = signal.si_code > 0 && FAULTS & SIGNAL_BIT(signal.si_signo);
	if (!is_fault && !step_out(counter, task, &position))
		return false;
	disguise(counter, task, &position, &signal);
	ptrace(PTRACE_SETSIGINFO, task->ids.tid, 0, &signal);
	return true;
}

/* A handler may also skip the instruction, and the next may have been moved with it. */
static uint64_t place_to_resume(const struct task *task, const struct disguise *disguise,
                                uint64_t pc)
{
	if (pc == disguise->pc)
		return disguise->resume;
	struct stub_place place = stub_place_in(&task->image->modules, disguise->resume, 0);
	const struct module *module = place.module;
	const struct spot *label =
	        place.spot ? patch_label(&module->subject->plan, place.spot, pc - module->bias)
	                   : NULL;
	return label ? module->stubs + label->offset : pc;
}

void signals_returned(struct call_counter *counter, struct task *task,
                      const struct tracee_state *state)
{
	/* The return from a handler is the one call that ends as if it had been none. */
	for (size_t i = task->disguises.count; state->call.number == NO_SYSTEM_CALL && i-- > 0;) {
		const struct disguise *disguise = &task->disguises.at[i];
		if (disguise->sp != state->sp)
			continue;
		counter->tracee->move(task->ids.tid, place_to_resume(task, disguise, state->pc),
		                      state->sp);
		task->disguises.count = i;
		return;
	}
}
