#include "cli/input.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/find.h"
#include "analysis/merge.h"
#include "base/clock.h"
#include "formats/registry.h"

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

static struct error *load_default(const struct read_options *options, struct profile **ret)
{
	struct error *error = format_load(DEFAULT_PROFILE, options, ret);
	if (error && error->number == ENOENT && access(DEFAULT_PROFILE, F_OK) < 0)
		return error_hint(error, "name a file, or record one with 'truprof -- COMMAND'");
	return error;
}

static struct error *load_sum(char *const *paths, size_t count, const struct read_options *options,
                              struct profile **ret)
{
	struct merger merger = {.sum = *ret = profile_create(NULL, options->keep_times)};
	for (size_t i = 0; i < count; i++) {
		AUTO(profile_destroy) struct profile *part = NULL;
		TRY(format_load(paths[i], options, &part));
		TRY(error_wrap(merger_add(&merger, part, paths[i]), "cannot add %s", paths[i]));
		merger.sum->format =
		        i == 0 || equal(part->format, merger.sum->format) ? part->format : "mixed";
	}
	return NULL;
}

struct error *input_load(const struct input_options *options, char *const *paths, size_t count,
                         bool keep_times, struct input *ret)
{
	struct filter filter = options->filter;
	TRY(parse_time(options->time, &filter));
	struct read_options reading = {
	        .exe = options->exe,
	        .sysroot = options->sysroot,
	        .keep_times = keep_times || filter.by_time,
	};
	if (count == 0)
		TRY(load_default(&reading, &ret->profile));
	else if (count == 1)
		TRY(format_load(paths[0], &reading, &ret->profile));
	else
		TRY(load_sum(paths, count, &reading, &ret->profile));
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

void input_warn(const struct profile *profile)
{
	if (profile->run.unfinished)
		cli_message("the file ends early, so this is only part of the run");
	vec_each (note, &profile->notes)
		cli_message("%s", profile_text(profile, *note));
}
