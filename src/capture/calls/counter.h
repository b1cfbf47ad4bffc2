/* What the parts of the call counter share. */
#pragma once

#include "capture/calls/calls.h"
#include "capture/calls/image.h"
#include "capture/calls/tally.h"
#include "capture/calls/undisturbed.h"

/** A signal handler was shown `pc`, where the thread must not go on: it was in a stub. */
struct disguise {
	uint64_t pc, sp;
	uint64_t resume;
};

/** A traced thread. */
struct task {
	struct task_ids ids;
	struct image *image;  /* NULL while it runs no code that can be patched */
	uint32_t table;       /* NO_ID if it has none */
	bool announced;       /* its parent has told of it */
	bool started;         /* it has had its first stop */
	bool forked_in_crowd; /* from a process whose other threads may have been loading */
	bool loading;         /* it is mapping libraries */
	bool borrows_image;   /* it is a process in the memory of another, as after vfork */
	uint64_t held_since;
	int held_status; /* of a stop that it is kept in, or 0 */
	VEC(struct disguise) disguises;
	struct undisturbed call;
};

/** The latest address spaces of one process, for samples that are read late. */
struct tenancy {
	struct image *image;
	uint64_t since;
	uint32_t before; /* the process's previous one */
};

struct call_counter {
	struct stub_source stubs;
	struct sampler timer;
	struct session *session;
	const struct patcher *patcher;
	const struct tracee_access *tracee;
	struct subjects subjects;
	struct tally tally;

	VEC(struct task *) tasks;
	struct map task_ids; /* NO_ID once a thread has gone */
	VEC(struct image *) images;
	VEC(struct tenancy) tenancies;
	struct map latest_tenancy; /* by process */

	bool failed;     /* calls were missed, so no count can be given */
	bool letting_go; /* of each thread, when it next stops */
};

/* tasks.c */
struct task *task_find(const struct call_counter *counter, pid_t tid);
struct task *task_add(struct call_counter *counter, pid_t tid);
void task_remove(struct call_counter *counter, struct task *task);
/** Moves the thread to another address space, or with NULL to none. */
void task_set_image(struct call_counter *counter, struct task *task, struct image *image);
struct image *task_set_new_image(struct call_counter *counter, struct task *task);
/** Whether the thread has been killed since it stopped. */
bool task_is_ending(const struct task *task);

/* tracer.c */
void tracer_hold(struct task *task, int status);
/** Deals with the stop that the thread is held in. */
void tracer_release(struct call_counter *counter, struct task *task);

/* calls.c */
/** Takes the reason why calls cannot be counted; NULL does nothing. The program runs on. */
void counter_give_up(struct call_counter *counter, struct error *why);
void counter_tally(struct call_counter *counter, const struct image *image);
/** Keeps the thread stopped until all others have been let go. */
void counter_hold_for_others(struct call_counter *counter, struct task *task);

/* watches.c */
/** Whether the thread stopped because a watched function rang. If so, this has dealt with it. */
bool watch_answer(struct call_counter *counter, struct task *task);

/* signals.c */
/** Makes a thread fit to take a signal. False if it has been killed meanwhile. */
bool signals_prepare(struct call_counter *counter, struct task *task);
/** Is told of the end of each system call while the thread has disguises. */
void signals_returned(struct call_counter *counter, struct task *task,
                      const struct tracee_state *state);

/* samples.c */
enum stub_work samples_leave_stub(struct stub_source *source, const struct raw_sample *sample,
                                  struct registers *registers);

/* results.c */
void results_add(struct call_counter *counter);
/* notes.c */
void notes_add(const struct call_counter *counter);
