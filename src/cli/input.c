#include "cli/input.h"

#include <unistd.h>

#include "analysis/find.h"
#include "base/clock.h"
#include "cli/progress.h"
#include "formats/registry.h"
#include "render/overview.h"

/* Leaves *ret alone if there is no number. */
static const char *scan_seconds(const char *text, uint64_t *ret)
{
	if (!*text || !strchr("0123456789.", *text))
		return text;
	char *end;
	double nanoseconds = strtod(text, &end) * NS_PER_SECOND;
	if (starts_with(end, "ms")) {
		nanoseconds /= 1000;
		end++;
	}
	*ret = nanoseconds < (double)INT64_MAX ? (uint64_t)(nanoseconds + 0.5) : INT64_MAX;
	return end + (*end == 's');
}

static struct error *parse_time(const char *text, struct filter *filter)
{
	if (!text)
		return NULL;
	filter->by_time = true;
	filter->until_ns = UNKNOWN;
	const char *dash = scan_seconds(text, &filter->from_ns);
	if (*dash != '-' || *scan_seconds(dash + 1, &filter->until_ns))
		return error_usage("--time needs seconds as FROM-TO, FROM- or -TO, not '%s'", text);
	if (filter->from_ns >= filter->until_ns)
		return error_usage("--time %s does not end after it starts", text);
	return NULL;
}

/* What feeds standard input may be writing to the terminal itself. */
static struct progress *progress_for(char *const *paths, size_t count)
{
	return count == 1 && equal(paths[0], "-") ? NULL : progress_create();
}

static struct error *no_default_profile(void)
{
	struct error *error = error_errno("cannot open " DEFAULT_PROFILE);
	if (access("perf.data", F_OK) == 0)
		return error_hint(error, "there is a perf.data: name it to read that");
	if (access("gmon.out", F_OK) == 0)
		return error_hint(error,
		                  "there is a gmon.out: add 'gmon.out --exe PROGRAM' to read that");
	return error_hint(error, "name a file, or record one with 'truprof -- COMMAND'");
}

static struct error *load_one(char *path, const struct read_options *options, struct profile **ret)
{
	if (!path && access(DEFAULT_PROFILE, F_OK) < 0)
		return no_default_profile();
	path = path ? path : DEFAULT_PROFILE;
	AUTO(progress_destroy) struct progress *progress = progress_for(&path, 1);
	progress_set(progress, "reading %s", path);
	return format_load(path, options, ret);
}

struct error *input_merge(struct merger *merger, char *const *paths, size_t count,
                          const struct read_options *options)
{
	AUTO(progress_destroy) struct progress *progress = progress_for(paths, count);
	for (size_t i = 0; i < count; i++) {
		progress_set(progress, "reading %zu of %zu, %s", i + 1, count, paths[i]);
		AUTO(profile_destroy) struct profile *part = NULL;
		TRY(format_load(paths[i], options, &part));
		TRY(error_wrap(merger_add(merger, part, paths[i]), "cannot add %s", paths[i]));
	}
	return NULL;
}

struct read_options input_reading(const struct input_options *options, bool keep_times)
{
	return (struct read_options){
	        .exe = options->exe,
	        .sysroot = options->sysroot,
	        .keep_times = keep_times,
	        .detail = options->filter.focus.count || options->filter.ignore.count
	                          ? DETAIL_LINES
	                          : options->detail,
	};
}

struct error *input_load(const struct input_options *options, char *const *paths, size_t count,
                         bool keep_times, struct input *ret)
{
	struct filter filter = options->filter;
	TRY(parse_time(options->time, &filter));
	struct read_options reading = input_reading(options, keep_times || filter.by_time);
	if (count > 1) {
		ret->profile = profile_create(NULL, reading.keep_times);
		TRY(input_merge(&(struct merger){.sum = ret->profile}, paths, count, &reading));
	} else {
		TRY(load_one(count ? paths[0] : NULL, &reading, &ret->profile));
	}
	ret->view = (struct view){.no_inline = options->no_inline};
	TRY(find_event(ret->profile, options->event, &ret->view.event));
	return filter_apply(&filter, ret->profile);
}

void input_deinit(struct input *input)
{
	if (input->profile)
		profile_destroy(TAKE(input->profile));
}

struct write_options input_write_options(const struct input_options *options,
                                         const struct input *input)
{
	return (struct write_options){
	        .event = input->view.event,
	        .no_inline = input->view.no_inline,
	        .exe = options->exe,
	        .sysroot = options->sysroot,
	};
}

static void warn_of_early_end(const struct profile *profile)
{
	if (profile->run.unfinished)
		cli_message("warning: " OVERVIEW_UNFINISHED);
}

void input_warn(const struct profile *profile)
{
	warn_of_early_end(profile);
	vec_each (note, &profile->notes)
		cli_message("%s", profile_text(profile, *note));
}

void input_warn_beside_text(const struct profile *profile)
{
	if (!isatty(STDOUT_FILENO))
		warn_of_early_end(profile);
}
