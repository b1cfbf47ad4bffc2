#include "capture/setup.h"

#include <sys/utsname.h>

#include "base/clock.h"
#include "capture/family.h"
#include "capture/perf_sampler.h"
#include "capture/poller.h"
#include "capture/seize.h"
#include "capture/tracer.h"

static struct error *add_running_command(struct profile *profile, pid_t pid)
{
	TRY(proc_check());
	uint64_t process = proc_field(pid, "status", "Tgid", 10);
	if (process == UNKNOWN_FIELD)
		return error_new("there is no process %d", pid);
	if (process != (uint64_t)pid)
		return error_hint(error_new("%d is a thread, not a process", pid),
		                  "its process is %d", (pid_t)process);
	AUTO(free) char *path = mem_printf("/proc/%d/cmdline", pid);
	AUTO(file_contents_deinit) struct file_contents words = {0};
	TRY(file_contents_read(path, &words));
	struct cursor in = cursor_over(words.bytes, false);
	for (const char *word; (word = cursor_string(&in), !in.failed);)
		vec_push(&profile->command, profile_string(profile, word));
	return NULL;
}

static uint32_t add_time_event(struct session *session, const char *name)
{
	uint32_t id = profile_add_event(session->profile, name, "nanoseconds");
	session->profile->events.at[id].period = session->settings->period_ns;
	return id;
}

static void add_events(struct session *session)
{
	const struct record_settings *settings = session->settings;
	struct profile *profile = session->profile;
	session->clock_event = session->off_cpu_event = NO_ID;
	if (settings->wall) {
		uint32_t wall = add_time_event(session, "wall");
		profile->events.at[wall].parts = 2;
	}
	session->first_event = profile->events.count;
	vec_each (event, &settings->events) {
		if (event_is_clock(event))
			session->clock_event = add_time_event(session, event->name);
		else
			profile_add_event(profile, event->name, "count");
	}
	if (settings->wall)
		session->off_cpu_event = add_time_event(session, "off-cpu");
}

struct error *setup_profile(struct session *session)
{
	struct profile *profile = session->profile;
	char **command = session->settings->command;
	if (!command)
		TRY(add_running_command(profile, session->pid));
	for (; command && *command; command++)
		vec_push(&profile->command, profile_string(profile, *command));
	struct utsname machine;
	if (uname(&machine) == 0)
		profile->run.host = profile_string(profile, machine.nodename);
	profile->run.start_ns = clock_read(CLOCK_REALTIME);
	profile->run.lost_samples = profile->run.deep_stacks = 0;
	profile->run.unfinished = true;
	add_events(session);
	return NULL;
}

static struct error *start_stop_and_read(struct session *session)
{
	TRY(seize_check(session->pid));
	family_start(session);
	return poller_start(session, true);
}

static struct error *both_refused(const struct error *perf, const struct error *ptrace)
{
	struct error *error =
	        error_new("no sampler is allowed here: %s; %s", perf->message, ptrace->message);
	const char *hint = ptrace->hint ? ptrace->hint : perf->hint;
	if (perf->hint && ptrace->hint)
		return error_hint(error, "for perf_event: %s; for ptrace: %s", perf->hint,
		                  ptrace->hint);
	return hint ? error_hint(error, "%s", hint) : error;
}

struct error *setup_samplers(struct session *session)
{
	const struct record_settings *settings = session->settings;
	if (settings->sampler != SAMPLER_PERF)
		session->no_tracer = tracer_start(session);
	if (settings->sampler == SAMPLER_PTRACE)
		return session->no_tracer ? TAKE(session->no_tracer) : start_stop_and_read(session);

	AUTO(error_destroy) struct error *no_perf = perf_sampler_start(session);
	if (!no_perf)
		return settings->wall ? poller_start(session, false) : NULL;
	if (settings->sampler == SAMPLER_PERF || settings->events.count > 1 ||
	    session->clock_event == NO_ID)
		return TAKE(no_perf);
	if (!session->no_tracer)
		session->no_tracer = start_stop_and_read(session);
	if (session->no_tracer)
		return both_refused(no_perf, session->no_tracer);
	profile_note(session->profile, "sampled through ptrace, without the kernel's functions: %s",
	             no_perf->message);
	return NULL;
}
