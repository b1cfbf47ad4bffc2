#include "capture/recorder.h"

#include <sys/wait.h>

#include "base/clock.h"
#include "capture/accounting.h"
#include "capture/calls/calls.h"
#include "capture/launch.h"
#include "capture/live_objects.h"
#include "capture/resources.h"
#include "capture/setup.h"

#define SAVE_INTERVAL (500 * NS_PER_MS)
#define LOOK_INTERVAL (50 * NS_PER_MS)
/* Names are found in batches, as each goes through the debug information once. */
#define NAMING_INTERVAL (250 * NS_PER_MS)
/* One starts this long before each save, as a location that is saved unnamed is saved twice. */
#define NAMING_LEAD (25 * NS_PER_MS)

/* The front's channel and signals, before those of the samplers. */
enum { OWN_WAITS = 2 };

struct recorder {
	struct session session;
	struct launch launch;
	struct object_source *objects;
	struct profile_writer *writer;
	struct accounting accounting;
	struct error *write_error; /* ends the recording, but not the command */
	uint64_t next_save, next_naming, next_look;
	bool target_ended, told_to_stop;
	int status, fatal_signal;
};

static void stop_samplers(struct session *session)
{
	session->waits.count = MIN(session->waits.count, OWN_WAITS);
	while (session->samplers.count) {
		struct sampler *sampler = session->samplers.at[--session->samplers.count];
		sampler->destroy(sampler);
	}
}

static void recorder_deinit(struct recorder *recorder)
{
	struct session *session = &recorder->session;
	stop_samplers(session);
	launch_deinit(&recorder->launch);
	calls_destroy(session->calls);
	error_destroy(session->no_tracer);
	vec_deinit(&session->samplers);
	vec_deinit(&session->waits);
	converter_destroy(session->converter);
	live_objects_destroy(recorder->objects);
	profile_writer_destroy(recorder->writer);
}
DEFINE_DEINIT(recorder_deinit, struct recorder)

static void announce_thread(void *context, struct task_ids task)
{
	const struct session *session = context;
	vec_each (sampler, &session->samplers)
		if ((*sampler)->take_thread)
			(*sampler)->take_thread(*sampler, task);
}

/* Under nohup, a recording outlasts its terminal. */
static bool ends_recording(int number)
{
	struct sigaction action;
	sigaction(number, NULL, &action);
	return number != SIGWINCH && !(number == SIGHUP && action.sa_handler == SIG_IGN);
}

static void take_signals(struct recorder *recorder)
{
	pid_t pid = recorder->launch.pid;
	for (struct received_signal got;
	     (got = front_next_signal(recorder->session.front)).number;) {
		if (!pid)
			recorder->told_to_stop |= ends_recording(got.number);
		else if (!recorder->target_ended &&
		         (!got.by_whole_group || getpgid(pid) != getpgrp()))
			kill(pid, got.number);
	}
}

static void offer_report(struct session *session, pid_t tid, int status)
{
	vec_each (sampler, &session->samplers)
		if ((*sampler)->take_report && (*sampler)->take_report(*sampler, tid, status))
			return;
	if (session->calls)
		calls_take_report(session->calls, tid, status);
}

static void take_child_reports(struct recorder *recorder)
{
	int status;
	for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
		offer_report(&recorder->session, pid, status);
		if (pid != recorder->launch.pid || WIFSTOPPED(status))
			continue;
		recorder->target_ended = true;
		recorder->fatal_signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
		recorder->status = recorder->fatal_signal ? EXIT_SIGNAL + recorder->fatal_signal
		                                          : WEXITSTATUS(status);
	}
}

static void wait_until(struct recorder *recorder, uint64_t time)
{
	struct session *session = &recorder->session;
	uint64_t now = clock_now(), span = time - MIN(time, now);
	struct timespec timeout = ns_timespec(span);
	ppoll(session->waits.at, session->waits.count, &timeout, NULL);
	vec_each (wait, &session->waits)
		if (wait->revents & (POLLHUP | POLLNVAL))
			wait->fd = -1;
	take_signals(recorder);
	take_child_reports(recorder);
}

static void save(struct recorder *recorder)
{
	if (!recorder->write_error)
		recorder->write_error = profile_writer_flush(recorder->writer);
}

static void tell(const struct session *session, enum record_phase phase)
{
	const struct record_settings *settings = session->settings;
	if (settings->tell)
		settings->tell(settings->context, phase, session->profile);
}

static void look_at_target(struct recorder *recorder)
{
	struct task_status status;
	accounting_update(&recorder->accounting, &recorder->session);
	recorder->target_ended =
	        !proc_status(recorder->session.pid, &status) || process_has_ended(&status);
}

static void note_shortage(struct profile *profile)
{
	AUTO(error_destroy) struct error *error = resources_check();
	if (error)
		profile_note(profile, "samples or names may be missing, as %s; %s", error->message,
		             error->hint);
}

static uint64_t keep_house(struct recorder *recorder, uint64_t now)
{
	struct converter *converter = recorder->session.converter;
	uint64_t age = converter->profile->run.duration_ns = now - converter->start_time;
	if (now >= recorder->next_look) {
		if (!recorder->launch.pid)
			look_at_target(recorder);
		note_shortage(converter->profile);
		tell(&recorder->session, RECORD_SAMPLING);
		recorder->next_look = now + LOOK_INTERVAL;
	}
	if (now >= MIN(recorder->next_naming, recorder->next_save)) {
		converter_settle(converter, false);
		recorder->next_naming = now + MIN(age, NAMING_INTERVAL);
	}
	if (now >= recorder->next_save) {
		save(recorder);
		recorder->next_save = now + SAVE_INTERVAL;
	}
	if (now < recorder->next_save - NAMING_LEAD)
		recorder->next_naming =
		        MIN(recorder->next_naming, recorder->next_save - NAMING_LEAD);
	return MIN(recorder->next_look, MIN(recorder->next_naming, recorder->next_save));
}

static void sample(struct recorder *recorder)
{
	struct session *session = &recorder->session;
	uint64_t duration = session->settings->duration_ns;
	uint64_t end = duration ? session->converter->start_time + duration : NEVER;
	for (uint64_t now; (now = clock_now()) < end;) {
		uint64_t next = end;
		vec_each (sampler, &session->samplers) {
			uint64_t wanted = (*sampler)->advance(*sampler, now);
			next = MIN(next, wanted);
		}
		uint64_t wanted = keep_house(recorder, now);
		wait_until(recorder, MIN(next, wanted));
		if (recorder->target_ended || recorder->told_to_stop || recorder->write_error ||
		    session->front->gone)
			break;
	}
}

/* A shell would have told of a crash, but sees only truprof's exit status. */
static void note_ending(const struct recorder *recorder)
{
	struct profile *profile = recorder->session.profile;
	int number = recorder->fatal_signal;
	if (number && number != SIGINT && number != SIGPIPE)
		profile_note(profile, "the command was ended by a signal: %s", strsignal(number));
	AUTO(error_destroy) struct error *foreign_proc = proc_check();
	if (foreign_proc)
		return;
	struct task_status status;
	vec_each (process, &recorder->session.converter->tasks.processes) {
		if (!*process || !proc_status((*process)->pid, &status) ||
		    thread_has_ended(&status))
			continue;
		profile_note(profile,
		             "%s runs on after the command; to sample it, use 'truprof -p %u'",
		             status.name, (*process)->pid);
		return;
	}
}

static void finish(struct recorder *recorder)
{
	struct session *session = &recorder->session;
	struct profile *profile = session->profile;
	profile->run.duration_ns = clock_now() - session->converter->start_time;
	tell(session, RECORD_NAMING);
	vec_each (sampler, &session->samplers)
		if ((*sampler)->finish)
			(*sampler)->finish(*sampler);
	converter_end_samples(session->converter);
	bool command_ended = recorder->launch.pid && recorder->target_ended;
	accounting_finish(&recorder->accounting, session, command_ended);
	if (command_ended)
		note_ending(recorder);
	converter_settle(session->converter, false);
	stop_samplers(session);
	if (session->calls)
		calls_finish(session->calls, !recorder->target_ended && !session->front->gone);
	converter_settle(session->converter, true);
	profile->run.unfinished = session->front->gone && !recorder->target_ended;
	save(recorder);
	tell(session, RECORD_SAVED);
}

static struct error *start(struct recorder *recorder, struct output *output)
{
	struct session *session = &recorder->session;
	const struct record_settings *settings = session->settings;
	if (settings->command)
		TRY(launch_prepare(&recorder->launch, settings->command, recorder->session.front,
		                   output->stream == stdout));
	session->pid = settings->command ? recorder->launch.pid : settings->pid;
	resources_claim(); /* the command has its own process by now */
	vec_push(&session->waits, {recorder->session.front->channel, POLLIN});
	vec_push(&session->waits, {recorder->session.front->signals, POLLIN});
	TRY(setup_profile(session));
	session->converter->start_time = clock_now();
	if (settings->calls.wanted)
		TRY(calls_start(session));
	TRY(setup_samplers(session));
	TRY(resources_check());
	accounting_start(&recorder->accounting, session);

	/* An output that cannot be written is found out before the command has done anything. */
	TRY(profile_writer_flush(recorder->writer));
	if (settings->command) {
		session->converter->start_time = clock_now();
		TRY(launch_release(&recorder->launch, &recorder->status));
	}
	recorder->write_error = output_publish(output, true);
	recorder->next_save = clock_now() + SAVE_INTERVAL;
	return NULL;
}

struct error *record(const struct record_settings *settings, struct front *front,
                     struct output *output, struct profile *profile, int *status)
{
	AUTO(recorder_deinit)
	struct recorder recorder = {
	        .session = {.settings = settings, .profile = profile, .front = front},
	        .objects = live_objects_create(settings->debuginfod),
	        .writer = profile_writer_create(profile, output),
	};
	recorder.session.converter = converter_create(profile, recorder.objects);
	recorder.session.converter->writer = recorder.writer;
	recorder.session.converter->tasks.on_thread = announce_thread;
	recorder.session.converter->tasks.context = &recorder.session;
	struct error *error = start(&recorder, output);
	*status = recorder.status;
	TRY(error);

	sample(&recorder);
	finish(&recorder);
	while (recorder.launch.pid && !recorder.target_ended && !front->gone)
		wait_until(&recorder, clock_now() + LOOK_INTERVAL);
	*status = recorder.write_error ? 0 : recorder.status;
	return recorder.write_error;
}
