/* One address space of the command: the binaries that are loaded in it, and its tables. */
#pragma once

#include "capture/calls/pool.h"
#include "capture/calls/remote.h"
#include "capture/calls/subject.h"
#include "capture/maps.h"

/** Nothing is mapped below this, so that null pointers still fault. */
enum { LOWEST_ADDRESS = 1 << 20 };

struct landing {
	uint64_t address;
	uint32_t stub; /* an offset */
};
typedef VEC(struct landing) landing_vec;

/** A subject where one process has loaded it. */
struct module {
	uint64_t start, end;
	uint64_t bias;
	struct subject *subject;
	uint64_t stubs;       /* 0 if it is not patched */
	uint32_t origin;      /* of its mapping of code */
	uint64_t code;        /* an address in that mapping */
	uint64_t until;       /* when it was unloaded */
	landing_vec landings; /* of its puns, in order of address */
	u64_vec slots;        /* as last read */
};
typedef VEC(struct module) module_vec;

struct image {
	module_vec modules;  /* in order of address */
	module_vec unloaded; /* lately, so that samples may still be on their way */
	int memory;          /* -1 once no thread is left */
	uint32_t threads;
	bool ending; /* its slots have been read for the last time */
	uint64_t gate;
	uint64_t first_gate, first_gate_until; /* borrowed from its code, to make room for `gate` */

	struct pool *pool;
	u64_vec views; /* where each of the pool's tables is mapped in it, or 0 */
	id_vec tables, idle_tables;
};

/** Starts the image of a thread that has just come out of exec. It has a gate and a pool. */
MUST_USE struct error *image_init(struct image *image, struct task_ids task);
/** `table` is that of the thread that forked. */
MUST_USE struct error *image_init_fork(struct image *image, const struct image *parent,
                                       uint32_t table, struct task_ids task);
/** Keeps only what samples need. */
void image_close(struct image *image);
void image_deinit(struct image *image);
void module_deinit(struct module *module);

struct remote image_remote(const struct image *image, pid_t tid);
/** Points a thread at a table of its own. */
MUST_USE struct error *image_give_table(struct image *image, pid_t tid, uint32_t *ret);
bool image_read(const struct image *image, uint64_t address, void *bytes, size_t size);

/* modules.c */
struct call_counter;
struct task;
/** Patches what has been loaded since the last time, and forgets what has gone. */
void modules_update(struct call_counter *counter, struct task *task);
/** Learns what tallying needs, before some or all of the address space goes. */
void modules_take_stock(struct call_counter *counter, const struct task *task);
void modules_read_slots(struct image *image);

/* install.c */
MUST_USE struct error *module_patch(struct module *module, struct remote *remote,
                                    struct task_ids task);
/** Takes back what module_patch has mapped, once the binary itself has gone. */
void module_unmap(const struct module *module, struct remote *remote);
/** Makes the stubs skip their counts and their calls to the tracer. */
void module_silence(const struct module *module, const struct image *image);

/* puns.c */
/** A function whose pun finds no landing is marked as not counted. */
void module_add_puns(struct module *module, struct remote *remote, struct task_ids task);

/* samples.c */
/** A place in the code that was added to a process. */
struct stub_place {
	const struct module *module; /* NULL if the address is in no such code */
	const struct spot *spot;     /* NULL in a routine */
};
struct stub_place stub_place_in(const module_vec *modules, uint64_t pc, uint64_t time);

static inline uint64_t stub_place_original(struct stub_place place)
{
	return place.module->bias + place.module->subject->plan.base + place.spot->original;
}
