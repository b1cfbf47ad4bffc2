#include <limits.h>
#include <math.h>

#include "base/clock.h"
#include "base/file.h"
#include "capture/launch.h"
#include "capture/recorder.h"
#include "cli/command.h"
#include "cli/output_name.h"
#include "cli/status_line.h"
#include "formats/gmon/runtime_file.h"
#include "render/summary.h"

/* A prime, so that samples do not keep step with the program's own timers. */
enum { DEFAULT_FREQUENCY = 997, HIGHEST_FREQUENCY = 100000 };

struct options {
	const char *output, *frequency, *period, *pid, *duration, *sampler;
	string_vec events;
	struct call_settings calls;
	bool quiet, wall, debuginfod;
};

#define FIELD(name) offsetof(struct options, name)
static const struct option_spec specs[] = {
        {"output", 'o', OPTION_TEXT, FIELD(output), "FILE",
         "save the profile here (default: " DEFAULT_PROFILE
         "); %p, %h and %r are the pid, host and rank"},
        {"frequency", 'F', OPTION_TEXT, FIELD(frequency), "HZ",
         "samples a second of CPU time (default: 997)"},
        {"quiet", 'q', OPTION_FLAG, FIELD(quiet), NULL, "print nothing but errors"},
        {"calls", 0, OPTION_FLAG, FIELD(calls.wanted), NULL,
         "count every call of every function too"},
        {"calls-binary", 0, OPTION_LIST, FIELD(calls.binaries), "PATTERN",
         "count calls only in the programs and libraries that match"},
        {"calls-function", 0, OPTION_LIST, FIELD(calls.functions), "PATTERN",
         "count calls only of the functions that match"},
        {"wall", 0, OPTION_FLAG, FIELD(wall), NULL, "sample time spent blocked or asleep too"},
        {"event", 'e', OPTION_LIST, FIELD(events), "EVENT,...",
         "sample these in place of CPU time, such as cycles or page-faults"},
        {"period", 'c', OPTION_TEXT, FIELD(period), "N", "take one sample in N of those events"},
        {"pid", 'p', OPTION_TEXT, FIELD(pid), "PID", "attach to a running process"},
        {"duration", 0, OPTION_TEXT, FIELD(duration), "SECONDS", "stop recording after this long"},
        {"sampler", 0, OPTION_TEXT, FIELD(sampler), "KIND", "auto (default), perf or ptrace"},
        {"debuginfod", 0, OPTION_FLAG, FIELD(debuginfod), NULL,
         "fetch missing debug files from the servers in DEBUGINFOD_URLS"},
        {0},
};

static struct error *read_numbers(const struct options *options, struct record_settings *settings)
{
	double frequency = DEFAULT_FREQUENCY, period = 0, pid = 0, duration = 0;
	TRY(cli_number("-F", options->frequency, 1, HIGHEST_FREQUENCY, &frequency));
	TRY(cli_number("-c", options->period, 1, 1e15, &period));
	TRY(cli_number("-p", options->pid, 1, INT_MAX, &pid));
	TRY(cli_number("--duration", options->duration, 0.001, 1e9, &duration));
	if (pid != floor(pid))
		return error_usage("-p needs a process id, not '%s'", options->pid);
	settings->period_ns = (uint64_t)(NS_PER_SECOND / frequency);
	settings->event_period = (uint64_t)period;
	settings->pid = (pid_t)pid;
	settings->duration_ns = (uint64_t)(duration * NS_PER_SECOND);
	return NULL;
}

static struct error *read_settings(const struct invocation *invocation, struct interner *texts,
                                   struct record_settings *settings)
{
	static const char *const samplers[] = {"auto", "perf", "ptrace", NULL};
	const struct options *options = invocation->options;
	if (!invocation->operand_count && !options->pid)
		return error_hint(error_usage("there is no command to profile"),
		                  "run 'truprof -- COMMAND...', or 'truprof -p PID'");
	if (invocation->operand_count && options->pid)
		return error_usage("give a command or -p, not both");
	int sampler;
	TRY(cli_choose("--sampler", options->sampler, samplers, &sampler));
	TRY(read_numbers(options, settings));
	TRY(events_parse(&options->events, texts, &settings->events));
	bool only_time = settings->events.count == 1 && event_is_clock(settings->events.at);
	if (!only_time && (options->wall || sampler == SAMPLER_PTRACE))
		return error_usage("%s samples time alone, so it cannot go with -e",
		                   options->wall ? "--wall" : "--sampler ptrace");
	if (only_time && options->period)
		return error_usage("-c is for the events of -e; for time, use -F");
	settings->calls = options->calls;
	settings->calls.wanted |= options->calls.binaries.count || options->calls.functions.count;
	if (settings->calls.wanted && options->pid)
		return error_usage(
		        "calls are counted from a program's start, so --calls cannot go with -p");
	settings->warn = cli_message;
	settings->command = options->pid ? NULL : invocation->operands;
	settings->sampler = sampler;
	settings->wall = options->wall;
	settings->quiet = options->quiet;
	settings->tell = options->quiet ? NULL : status_line_tell;
	settings->debuginfod = options->debuginfod;
	return NULL;
}

/* A program with the -pg runtime would write a profile.tp of its own. Gives a descriptor, or -1. */
static int reserve_name(const char *path)
{
	if (!equal(path_name(path), DEFAULT_PROFILE))
		return -1;
	AUTO(free) char *name = mem_printf("%.*s.", (int)(path_name(path) - path), path);
	int folder = open(name, O_RDONLY | O_CLOEXEC);
	struct flock lock = pg_recording_lock(F_RDLCK);
	if (folder >= 0)
		fcntl(folder, F_OFD_SETLK, &lock);
	return folder;
}

static struct error *record_with(const struct record_settings *settings, const char *path,
                                 int *status)
{
	AUTO(front_deinit) struct front front;
	int recorder_status;
	TRY(front_split(&front, &recorder_status));
	if (recorder_status >= 0) {
		*status = recorder_status;
		return NULL;
	}

	AUTO(close) __attribute__((unused)) int reservation = reserve_name(path);
	AUTO(output_deinit) struct output output = {0};
	TRY(output_init(&output, path, PROFILE_FILE_MODE));
	TRY(output_check_names(&output));
	AUTO(profile_destroy) struct profile *profile = profile_create("truprof", false);
	TRY(record(settings, &front, &output, profile, status));
	if (!settings->quiet && !front.gone) {
		render_summary(stderr, profile);
		bool is_usual = equal(path, DEFAULT_PROFILE);
		cli_message("saved to %s; see more with 'truprof report%s' or 'truprof view%s'",
		            output.path, is_usual ? "" : " FILE", is_usual ? "" : " FILE");
	}
	return NULL;
}

static struct error *run(struct invocation *invocation)
{
	const struct options *options = invocation->options;
	AUTO(interner_deinit) struct interner texts = {0};
	struct status_line status_line = {0};
	struct record_settings settings = {.context = &status_line};
	struct error *error = read_settings(invocation, &texts, &settings);
	AUTO(vec_deinit) struct buffer path = {0};
	if (!error)
		error = output_name(options->output, &path);
	if (!error)
		error = record_with(&settings, buffer_string(&path), &invocation->status);
	vec_deinit(&settings.events);
	return error;
}

const struct command cmd_record = {
        .name = "record",
        .summary = "Profile a command, save the profile and print its hottest functions",
        .usage = "[options] -- COMMAND...",
        .examples = "  truprof -- xz -9 -k big\n"
                    "  truprof --calls -- lua5.4 bench.lua\n"
                    "  truprof --wall -o server.tp -p 4711 --duration 10\n"
                    "  truprof -e cycles,instructions -- ./solver\n",
        .options = specs,
        .options_size = sizeof(struct options),
        .runs_operands = true,
        .failure_status = EXIT_OWN_FAILURE,
        .run = run,
};
