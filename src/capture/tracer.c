#include "capture/tracer.h"

#include <errno.h>
#include <sched.h>
#include <sys/ptrace.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "capture/calls/calls.h"
#include "capture/interrupted.h"
#include "capture/outer_frames.h"
#include "capture/seize.h"

/* A thread on another CPU stops sooner than this one could sleep and wake. */
#define SPIN_TIME UINT64_C(100000)
#define RELEASE_TIME NS_PER_SECOND
#define STALE_TIME (5 * NS_PER_MS)
/* A thread runs this many times as long as it was held. Frames bound what counts as held, as */
/* reading a binary for the first time, or losing the CPU, says nothing of the next stop. */
enum { REST_RATIO = 20, MOST_NS_PER_FRAME = 100 };

/** A thread that we are attached to. */
struct hold {
	struct task_ids task;
	struct stop_client *asker;
	struct reach near;
	bool counted;   /* the call counter traces it all the time, and resumes it */
	uint64_t since; /* when it was last known to be ours */
	struct transfer *transfer;
};

struct tracer {
	struct sampler sampler;
	struct session *session;
	VEC(struct stop_client *) clients;
	VEC(struct hold) holds;
	VEC(struct task_ids) rivals; /* a process, and a child that is about to trace it */
	id_vec newcomers;            /* processes that may be such children */
	struct outer_frames outer_frames;
	bool giving_up;
};

static struct hold *find_hold(struct tracer *tracer, uint32_t tid)
{
	vec_each (hold, &tracer->holds)
		if (hold->task.tid == tid)
			return hold;
	return NULL;
}

static void drop_hold(struct tracer *tracer, struct hold *hold)
{
	if (!hold)
		return;
	if (hold->transfer)
		transfer_end(hold->transfer, (pid_t)hold->task.tid);
	*hold = tracer->holds.at[--tracer->holds.count];
}

/* For a first thread that an exec has removed, with no report. Its id is now another's. */
static void forget_hold(struct tracer *tracer, struct hold *hold)
{
	if (hold)
		hold->task.tid = NO_ID;
	drop_hold(tracer, hold);
}

/* The signal that the thread was about to get, if that is why it stopped. */
static long signal_of(int code)
{
	return code >> 8 || code == SYSTEM_CALL_STOP ? 0 : code;
}

/* A handler or a stop would have cut the transfer short without us too. */
static bool continue_transfer(struct tracer *tracer, struct hold *hold, int code)
{
	pid_t tid = (pid_t)hold->task.tid;
	long number = signal_of(code);
	bool goes_on = code == SYSTEM_CALL_STOP ? transfer_step(hold->transfer, tid)
	                                        : number && !proc_catches(tid, (int)number);
	if (goes_on && !tracer->giving_up)
		return ptrace(PTRACE_SYSCALL, tid, NULL, number) == 0;
	transfer_end(TAKE(hold->transfer), tid);
	return false;
}

static void resume(struct hold *hold, struct thread_state *state, int code, bool ends_transfer)
{
	pid_t tid = (pid_t)hold->task.tid;
	interrupted_restart(tid, state);
	bool own_stop = code == (PTRACE_EVENT_STOP << 8 | SIGTRAP);
	hold->transfer = own_stop && !ends_transfer ? transfer_begin(tid, state) : NULL;
	if (code >> 8 == PTRACE_EVENT_EXEC)
		seize_restore_privilege(tid);
	ptrace(hold->transfer ? PTRACE_SYSCALL : PTRACE_DETACH, tid, NULL, signal_of(code));
}

static void read_and_resume(struct tracer *tracer, struct hold *hold, int code, bool ends_transfer)
{
	pid_t tid = (pid_t)hold->task.tid;
	struct thread_state state;
	if (!thread_state_get(tid, &state))
		return; /* it was killed, which is reported next */
	struct converter *converter = tracer->session->converter;
	struct stop stop = {.asker = hold->asker, .ends_transfer = ends_transfer};
	struct raw_sample *sample = &stop.snapshot.sample;
	sample->task = hold->task;
	sample->layout = thread_state_registers(&state, &sample->registers);
	stop.call = thread_state_call(&state);
	sample->in_system_call = ends_transfer || stop.call.number != NO_SYSTEM_CALL;
	AUTO(thread_files_close) struct thread_files files = thread_files_of(hold->task);
	if (sample->in_system_call && !ends_transfer)
		thread_progress(&files, &stop.in_call);
	if (outer_frames_are_recent(&tracer->outer_frames, tid))
		sample->frame_limit = INNER_FRAMES;
	snapshot_walk(&stop.snapshot, converter, hold->near);

	if (hold->counted)
		calls_take_report(tracer->session->calls, tid, W_STOPCODE(code));
	else
		resume(hold, &state, code, ends_transfer);
	if (!hold->transfer)
		drop_hold(tracer, hold);

	uint64_t now = clock_now();
	uint64_t rest = REST_RATIO *
	                MIN(now - sample->time, converter->locations.count * MOST_NS_PER_FRAME);
	stop.rest_until = now + MIN(rest, (uint64_t)REST_RATIO * INNER_FRAMES * MOST_NS_PER_FRAME);
	stop.stack = outer_frames_complete(&tracer->outer_frames, converter, &stop.snapshot, rest);
	vec_each (client, &tracer->clients)
		(*client)->take_stop(*client, &stop);
}

static bool take_stop(struct tracer *tracer, pid_t tid, int code)
{
	unsigned long former = tid;
	/* A thread that runs exec takes the id of its process. It may be held under either. */
	if (code >> 8 == PTRACE_EVENT_EXEC && ptrace(PTRACE_GETEVENTMSG, tid, NULL, &former) == 0 &&
	    former != (unsigned long)tid && find_hold(tracer, former)) {
		forget_hold(tracer, find_hold(tracer, tid));
		find_hold(tracer, former)->task.tid = tid;
	}
	struct hold *hold = find_hold(tracer, tid);
	if (!hold && tracer->session->calls)
		return false;
	if (!hold)
		return ptrace(PTRACE_DETACH, tid, NULL, signal_of(code)) == 0;
	bool in_transfer = hold->transfer;
	if (!in_transfer || !continue_transfer(tracer, hold, code))
		read_and_resume(tracer, hold, code, in_transfer);
	return true;
}

static bool take_report(struct sampler *sampler, pid_t tid, int status)
{
	struct tracer *tracer = (struct tracer *)sampler;
	if (WIFSTOPPED(status))
		return take_stop(tracer, tid, status >> 8);
	drop_hold(tracer, find_hold(tracer, tid));
	return false;
}

/* An exit is left for the recorder to collect. */
static bool take_if_stopped(struct tracer *tracer, pid_t tid)
{
	siginfo_t info = {0};
	if (waitid(P_PID, tid, &info, WSTOPPED | WNOHANG | __WALL) < 0)
		return true;
	return info.si_pid && take_stop(tracer, tid, info.si_status);
}

static void take_thread(struct sampler *sampler, struct task_ids task)
{
	struct tracer *tracer = (struct tracer *)sampler;
	enum { NEWCOMER_LIMIT = 256 };
	if (tracer->newcomers.count == NEWCOMER_LIMIT)
		tracer->newcomers.count = 0;
	if (task.pid == task.tid)
		vec_push(&tracer->newcomers, task.pid);
}

/* LeakSanitizer and crash reporters trace their program from a child that has no exit signal. */
static bool has_rival(struct tracer *tracer, uint32_t pid)
{
	struct task_status status;
	vec_each (newcomer, &tracer->newcomers)
		if (proc_status(*newcomer, &status) && status.exit_signal == 0)
			vec_push(&tracer->rivals, {status.parent, *newcomer});
	tracer->newcomers.count = 0;
	for (size_t i = tracer->rivals.count; i-- > 0;) {
		struct task_ids *rival = &tracer->rivals.at[i];
		if (!proc_status(rival->tid, &status))
			*rival = tracer->rivals.at[--tracer->rivals.count];
		else if (rival->pid == pid)
			return true;
	}
	return false;
}

enum stop_outcome tracer_stop(struct tracer *tracer, struct stop_client *asker,
                              struct task_ids task, const struct task_status *status,
                              struct reach near)
{
	pid_t tid = (pid_t)task.tid;
	struct hold *earlier = find_hold(tracer, tid);
	if (earlier && task.tid == task.pid && clock_now() - earlier->since > STALE_TIME) {
		earlier->since = clock_now();
		if (proc_field(tid, "status", "TracerPid", 10) == 0)
			forget_hold(tracer, earlier);
	}
	if (find_hold(tracer, tid) || has_rival(tracer, task.pid))
		return STOP_LATER;
	bool counted = tracer->session->calls && ptrace(PTRACE_INTERRUPT, tid, NULL, NULL) == 0;
	if (!counted && !seize_and_interrupt(&task, status->threads != 1)) {
		int number = errno;
		struct task_status now;
		bool alive = number != ESRCH && proc_status(tid, &now) && !thread_has_ended(&now);
		errno = number;
		return alive && number != EINTR ? STOP_REFUSED : STOP_LATER;
	}
	if (task.tid != (uint32_t)tid)
		forget_hold(tracer, find_hold(tracer, task.tid));
	vec_push(&tracer->holds, {task, asker, near, counted, clock_now()});
	if (status->cpu != sched_getcpu())
		for (uint64_t end = clock_now() + SPIN_TIME; clock_now() < end;)
			if (take_if_stopped(tracer, (pid_t)task.tid))
				break;
	return STOP_ASKED;
}

const char *tracer_refusal(uint32_t tid)
{
	if (errno == ENOSYS)
		return "ptrace is not available here";
	return proc_field(tid, "status", "TracerPid", 10) ? "another tracer is attached"
	                                                  : "ptrace is not permitted";
}

static uint64_t advance(struct sampler *sampler, uint64_t now)
{
	(void)sampler, (void)now;
	return NEVER;
}

static void wait_for_holds(struct tracer *tracer, uint64_t time)
{
	for (uint64_t start = clock_now(); tracer->holds.count && clock_now() - start < time;) {
		for (size_t i = tracer->holds.count; i-- > 0;) {
			uint32_t tid = tracer->holds.at[i].task.tid;
			struct task_status status;
			take_if_stopped(tracer, (pid_t)tid);
			if (!proc_status(tid, &status) || status.state == 'Z')
				drop_hold(tracer, find_hold(tracer, tid));
		}
		if (tracer->holds.count)
			nanosleep(&(struct timespec){.tv_nsec = SPIN_TIME}, NULL);
	}
}

/* A transfer that is still blocked after a while ends short, unless nobody is waiting for us. */
static void release_all(struct sampler *sampler)
{
	struct tracer *tracer = (struct tracer *)sampler;
	wait_for_holds(tracer, tracer->session->front->gone ? 60 * RELEASE_TIME : RELEASE_TIME);
	tracer->giving_up = true;
	vec_each (hold, &tracer->holds)
		ptrace(PTRACE_INTERRUPT, hold->task.tid, NULL, NULL);
	wait_for_holds(tracer, RELEASE_TIME);
}

static void destroy(struct sampler *sampler)
{
	struct tracer *tracer = (struct tracer *)sampler;
	while (tracer->holds.count)
		drop_hold(tracer, tracer->holds.at);
	tracer->session->tracer = NULL;
	vec_deinit(&tracer->clients);
	vec_deinit(&tracer->holds);
	vec_deinit(&tracer->rivals);
	vec_deinit(&tracer->newcomers);
	outer_frames_deinit(&tracer->outer_frames);
	free(tracer);
}

struct error *tracer_start(struct session *session)
{
	if (!CAN_STOP_THREADS)
		return error_new("truprof can stop threads only on x86-64");
	TRY(proc_check());
	struct tracer *tracer = session->tracer = NEW(struct tracer);
	tracer->sampler = (struct sampler){advance, release_all, destroy, take_thread, take_report};
	tracer->session = session;
	vec_push(&session->samplers, &tracer->sampler);
	return NULL;
}

void tracer_add_client(struct tracer *tracer, struct stop_client *client)
{
	vec_push(&tracer->clients, client);
}
