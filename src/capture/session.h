/* What the samplers of one recording share, and what the recorder asks of each. */
#pragma once

#include <poll.h>

#include "capture/events.h"
#include "capture/front.h"
#include "process/converter.h"

enum sampler_choice { SAMPLER_AUTO, SAMPLER_PERF, SAMPLER_PTRACE };

struct call_settings {
	bool wanted;
	string_vec binaries, functions; /* patterns; with none, all are counted */
};

enum record_phase { RECORD_SAMPLING, RECORD_NAMING, RECORD_SAVED };

struct record_settings {
	char **command; /* NULL to attach to `pid` */
	pid_t pid;
	uint64_t period_ns;
	uint64_t event_period; /* for events other than time; 0 lets the kernel choose */
	uint64_t duration_ns;  /* 0 for no limit */
	enum sampler_choice sampler;
	event_vec events;
	struct call_settings calls;
	bool wall, debuginfod, quiet;
	/** If not NULL, it is told of each phase, and of the first several times a second. */
	void (*tell)(void *context, enum record_phase phase, const struct profile *profile);
	void *context;
	/** For what the user must learn even if no report is printed. */
	PRINTF(1, 2) void (*warn)(const char *format, ...);
};

#define NEVER UINT64_MAX

/** A source of samples. All run on the recorder's main thread, in the order of their creation. */
struct sampler {
	/** Does what is due, and gives the time by which it wants to be called again. */
	uint64_t (*advance)(struct sampler *sampler, uint64_t now);
	/** Adds what it still holds to the profile. May be NULL. */
	void (*finish)(struct sampler *sampler);
	void (*destroy)(struct sampler *sampler);
	/** Is told of each new thread. May be NULL. */
	void (*take_thread)(struct sampler *sampler, struct task_ids task);
	/** Is offered what waitpid gives, and says whether it dealt with a stop. May be NULL. */
	bool (*take_report)(struct sampler *sampler, pid_t tid, int status);
};

struct session {
	const struct record_settings *settings;
	pid_t pid; /* of the command, or of the process attached to */
	struct profile *profile;
	struct converter *converter;
	uint32_t first_event; /* the profile's id of the first of the settings' events */
	uint32_t clock_event; /* CPU time, or NO_ID */
	uint32_t off_cpu_event;

	struct call_counter *calls; /* or NULL */
	struct front *front;
	VEC(struct sampler *) samplers;
	struct tracer *tracer;    /* NULL if threads are not to be stopped */
	struct error *no_tracer;  /* why, if they were to be */
	VEC(struct pollfd) waits; /* the recorder wakes when one of these is ready */

	/* What samplers have found out about the run's CPU time. */
	bool kernel_hidden;
	uint64_t counted_ns; /* with that of tasks that nobody waited for; 0 if not known */
};
