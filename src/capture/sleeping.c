#include "capture/sleeping.h"

#include <elf.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/interrupted.h"

/* A long sleep is saved in parts of this many periods. */
enum { PERIODS_IN_PART = 32, MOST_KNOWN = 64 };
#define JUST_BEGUN (2 * NS_PER_MS)

static void save_part(struct session *session, struct watch *watch)
{
	struct profile_sample *row = &watch->sleeping.row;
	if (row->weight) {
		/* Each period's look is a sample, whether or not it had to be made. */
		uint64_t period = session->settings->period_ns;
		row->count = MAX((row->weight + period / 2) / period, 1);
		converter_put(session->converter, *row);
	}
	row->time += row->weight;
	row->weight = 0;
}

void sleeping_end(struct session *session, struct watch *watch, uint64_t now)
{
	if (watch->sleeping.row.stack == NO_ID)
		return;
	/* It woke at some time since the last look. */
	watch->sleeping.row.weight += (now - MIN(now, watch->looked_at)) / 2;
	save_part(session, watch);
	watch->sleeping.row.stack = NO_ID;
}

/* What /proc shows. The arguments matter in vfork, which keeps its return address in one. */
static void set_shown_registers(struct raw_sample *sample, uint64_t stack_pointer,
                                const struct system_call *call)
{
	sample->registers.known = 0;
	register_set(&sample->registers, sample->layout->stack_pointer, stack_pointer);
	for (size_t i = 0; call->number != NO_SYSTEM_CALL && i < COUNT_OF(call->arguments); i++)
		register_set(&sample->registers, sample->layout->call_arguments[i],
		             call->arguments[i]);
}

/* The file is "running", or the call's number and any arguments, then the two registers. */
static bool read_sleep(char *text, const struct process *process, struct system_call *call,
                       struct raw_sample *ret)
{
	char *rest;
	if (text[0] == 'r')
		return false;
	call->number = strtol(text, &rest, 10);
	for (size_t i = 0; call->number != NO_SYSTEM_CALL && i < COUNT_OF(call->arguments); i++)
		call->arguments[i] = strtoull(rest, &rest, 16);
	uint64_t stack_pointer = strtoull(rest, &rest, 16);
	ret->registers.pc = strtoull(rest, &rest, 16);
	/* A 64-bit program may keep its code and a stack low, but not its vdso. */
	bool has_high_code = space_top(&process->space) > UINT32_MAX;
	bool narrow = host_machine() == EM_X86_64 && !has_high_code &&
	              (stack_pointer | ret->registers.pc) <= UINT32_MAX;
	if (narrow && call->number != NO_SYSTEM_CALL)
		call->number = OTHER_SYSTEM_CALL;
	ret->layout = register_layout_for(host_machine(), narrow ? 4 : 8);
	set_shown_registers(ret, stack_pointer, call);
	return ret->registers.pc;
}

/* The same frames at the same stack pointer have the same frame pointer above them. Never 0. */
static uint32_t place_of(const struct converter *converter, const struct raw_sample *sample)
{
	const id_vec *locations = &converter->locations;
	return hash_pair(sample->registers.value[sample->layout->stack_pointer],
	                 hash_bytes(locations->at, locations->count * sizeof(uint32_t))) |
	       1;
}

/* Gives the place for which registers are wanted, or 0. */
static uint32_t walk(struct session *session, const struct watch *watch, struct snapshot *snapshot)
{
	snapshot_walk(snapshot, session->converter, (struct reach){0});
	if (snapshot->end == WALK_ROOT)
		return 0;
	uint32_t place = place_of(session->converter, &snapshot->sample);
	vec_each (known, &watch->sleeping.known) {
		if (known->place == place) {
			snapshot->sample.registers = known->registers;
			snapshot_walk(snapshot, session->converter, (struct reach){0});
			return 0;
		}
	}
	return place;
}

static void begin_sleep(struct session *session, struct stop_client *client, struct watch *watch,
                        uint64_t now)
{
	struct snapshot snapshot = {.sample.task = watch->task};
	struct system_call call = {0};
	struct progress after;
	uint32_t place = 0;
	char text[256];
	AUTO(close) int fd = proc_open(watch->task, "syscall");
	if (proc_reread(fd, text, sizeof(text))) {
		if (!read_sleep(text, tasks_process(&session->converter->tasks, watch->task.pid),
		                &call, &snapshot.sample))
			return;
		place = walk(session, watch, &snapshot);
	} else {
		snapshot.sample.in_system_call = true;
		snapshot.end = converter_walk(session->converter, &snapshot.sample);
	}
	if (!thread_progress(&watch->files, &after) || !progress_equal(after, watch->progress))
		return; /* it ran while we read its stack */

	struct raw_sample *sample = &snapshot.sample;
	sample->event = session->off_cpu_event;
	sample->weight = (now - watch->looked_at) / 2;
	sample->time = now - sample->weight;
	watch->sleeping.row =
	        converter_row(session->converter, sample,
	                      converter_stack(session->converter, watch->task, snapshot.end));
	watch->sleeping.since = after;
	if (!sample->layout)
		profile_note(
		        session->profile,
		        "the waits of %s have no stacks: reading them takes permission to trace it",
		        watch->status.name);

	if (!place || !session->tracer || watch->sleeping.wanted_place)
		return;
	/* Some waits start their timeout afresh, which is harmless only if they have just begun. */
	if (clock_now() - watch->active_at >= JUST_BEGUN &&
	    !interrupted_keeps_deadline(watch->task.pid, &call))
		return;
	watch->sleeping.wanted_place = place;
	if (tracer_stop(session->tracer, client, watch->task, &watch->status, (struct reach){0}) !=
	    STOP_ASKED)
		watch->sleeping.wanted_place = 0;
}

void sleeping_take_stop(struct session *session, struct watch *watch, struct stop *stop)
{
	struct known_sleep known = {watch->sleeping.wanted_place, stop->snapshot.sample.registers};
	watch->sleeping.wanted_place = 0;
	/* It may have woken and moved on before it stopped. */
	struct snapshot bare = {.sample = stop->snapshot.sample};
	bare.sample.in_system_call = false;
	set_shown_registers(&bare.sample, known.registers.value[bare.sample.layout->stack_pointer],
	                    &stop->call);
	if (walk(session, watch, &bare) != known.place)
		return;
	if (watch->sleeping.known.count == MOST_KNOWN)
		watch->sleeping.known.count = 0;
	vec_push(&watch->sleeping.known, known);
	walk(session, watch, &bare);
	if (watch->sleeping.row.stack != NO_ID)
		watch->sleeping.row.stack =
		        converter_stack(session->converter, watch->task, bare.end);
}

void sleeping_look(struct session *session, struct stop_client *client, struct watch *watch,
                   uint64_t now)
{
	struct profile_sample *row = &watch->sleeping.row;
	bool asleep = strchr("SDITt", watch->status.state);
	if (asleep && row->stack != NO_ID &&
	    progress_equal(watch->progress, watch->sleeping.since)) {
		row->weight += now - watch->looked_at;
		if (row->weight >= PERIODS_IN_PART * session->settings->period_ns)
			save_part(session, watch);
		return;
	}
	sleeping_end(session, watch, now);
	if (asleep)
		begin_sleep(session, client, watch, now);
}
