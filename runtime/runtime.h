/*
 * The parts of the -pg runtime. mcount and the sampler only look up an arc and add to it. All else
 * happens between tpg_enter and tpg_leave, perhaps within a signal handler, so it must not use the
 * heap. Names have a prefix because the archive shares the program's name space.
 */
#pragma once

#include <signal.h>
#include <sys/types.h>

#include "formats/gmon/runtime_file.h"

#define EXPORT __attribute__((visibility("default")))
#pragma GCC visibility push(hidden)

/* process.c */

struct tpg_process {
	uint32_t number, family;
	pid_t founder; /* of the family */
	bool started;
};

struct tpg_guard {
	uint64_t signals;
	int cancel_state, saved_errno;
};

extern struct tpg_process tpg_process;
/** False before thread-local storage works, and while the program has paused profiling. */
extern bool tpg_counting;

/** Takes the lock, with signals blocked. False if this thread is in the runtime already. */
bool tpg_enter(struct tpg_guard *guard);
void tpg_leave(const struct tpg_guard *guard);
/** Adds to an arc that this thread's table does not have yet. */
void tpg_add_new(uint64_t from, uint64_t to, uint64_t amount);
/** Makes sure that the calling thread is sampled, if the process is profiled. */
void tpg_join(void);
void tpg_complain(const char *what, const char *path);

/* tables.c */

/** Never NULL: a thread starts with an empty one. */
extern _Thread_local struct arc_table *tpg_table;

/** The thread's arc for a key, which it adds if need be. NULL if memory has run out. */
struct arc *tpg_tables_find(struct arc_key key);
/** Leaves the thread's table to the next new thread. */
void tpg_tables_release(void);
/** After a fork: the tables are the parent's. */
void tpg_tables_forget(void);

typedef void tpg_visitor(struct arc *arc, void *context);
void tpg_tables_visit(tpg_visitor *visit, void *context);

/** Adds to an arc of the thread's table. False if there is no such arc yet. Takes no lock. */
static inline bool tpg_add_known(uint64_t from, uint64_t to, uint64_t amount)
{
	struct arc_table *table = tpg_table;
	struct arc_key key = {from, to, 0};
	for (uint32_t offset = table->buckets[arc_hash(key)].first; offset;) {
		struct arc *arc = arc_table_at(table, offset);
		if (arc_matches(arc, key)) {
			/* Atomic only for the sake of this thread's signal handlers. */
			__atomic_fetch_add(&arc->count, amount, __ATOMIC_RELAXED);
			return true;
		}
		offset = arc->next;
	}
	return false;
}

/* store.c */

/** Starts a file, or joins the one that running processes have under that name. */
void tpg_store_open(const char *name, uint64_t tick_ns);
/** Private memory if there is no file. */
struct pg_header *tpg_store_header(void);
/** Fills in the record's header and appends it, with `tail`. Gives its offset, or 0. */
uint64_t tpg_store_append(struct pg_record *record, size_t size, const void *tail,
                          size_t tail_size);
void tpg_store_patch(uint64_t offset, uint32_t value);
/** Puts new pages of the file in the place of unused ones. */
void tpg_store_back(struct arc *arcs, size_t count);
/** Visits the arcs of the family's other processes. */
void tpg_store_visit_relatives(tpg_visitor *visit, void *context);
/** False if it is too long. `ret` has PATH_MAX bytes. */
bool tpg_absolute_path(const char *name, char *ret);
/** Reads what fits of a file, and ends it with a NUL. Gives its size, or 0. */
size_t tpg_read_text(const char *name, char *ret, size_t room);

/* objects.c */

/** Records the binaries that are loaded. Gives the executable's bias. */
uint64_t tpg_objects_start(void);
/** Records the binary that holds the address, if it is new. */
void tpg_objects_notice(uint64_t address);
/** Closes the accounts of binaries that have been unloaded. */
void tpg_objects_sweep(void);
/** After a fork: the records of binaries from dlopen are the parent's. */
void tpg_objects_forget(void);

/* sampler.c */

uint64_t tpg_sampler_tick_ns(void);
void tpg_sampler_start(void);
/** Takes its signal out of `blocked`, the mask that the thread will go on with. */
void tpg_sampler_start_thread(uint64_t *blocked);
void tpg_sampler_stop_thread(void);
/** After a fork, which leaves no timers. */
void tpg_sampler_forget(void);
/** The CPU time of this process that no sample stands for. */
uint64_t tpg_sampler_missed_ns(void);
/** The system call, on the kernel's 64 signals. */
long tpg_set_signal_mask(int how, const uint64_t *set, void *old);

/* gmon_out.c */

struct tpg_text {
	uint64_t low, high, bias;
};

void tpg_write_gmon(const char *path, struct tpg_text text, bool with_relatives);

/* ARCHITECTURE/machine.c */

/** Told of each change of tpg_counting. */
void tpg_machine_switch(bool on);
uint64_t tpg_machine_pc(const ucontext_t *context);

#pragma GCC visibility pop
