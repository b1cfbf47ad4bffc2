/*
 * Stops a thread to read its stack. It attaches for that moment alone, so the rest of the time the
 * program is not traced: its signals go as usual, and a debugger or LeakSanitizer can attach.
 */
#pragma once

#include "arch/thread_state.h"
#include "capture/proc.h"
#include "capture/session.h"
#include "capture/snapshot.h"

struct stop {
	struct snapshot snapshot;
	uint32_t stack; /* NO_ID if it cannot be had from this stop */
	const struct stop_client *asker;
	/** The stop cut a transfer short. The thread has since made the rest, and stopped again. */
	bool ends_transfer;
	struct system_call call;
	struct progress in_call; /* if it stands in a system call; otherwise all 0 */
	/** To keep the program's slowdown small, leave the thread alone until then. */
	uint64_t rest_until;
};

/** Every client is told of every stop, once the thread runs again. */
struct stop_client {
	void (*take_stop)(struct stop_client *client, struct stop *stop);
};

/** Sets `session->tracer`, and adds it to the samplers. */
MUST_USE struct error *tracer_start(struct session *session);
void tracer_add_client(struct tracer *tracer, struct stop_client *client);

enum stop_outcome {
	STOP_ASKED, /* the clients have been told, or will be */
	STOP_LATER,
	STOP_REFUSED, /* errno says why */
};

/** `status` is the thread's, just read. For `near`, see struct snapshot. */
enum stop_outcome tracer_stop(struct tracer *tracer, struct stop_client *asker,
                              struct task_ids task, const struct task_status *status,
                              struct reach near);
/** Why a thread may not be traced, after STOP_REFUSED. The text is static. */
const char *tracer_refusal(uint32_t tid);
