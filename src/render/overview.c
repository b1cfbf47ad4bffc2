#include "render/overview.h"

#include <time.h>

#include "analysis/cost.h"
#include "analysis/find.h"
#include "analysis/quality.h"
#include "base/clock.h"
#include "base/text.h"
#include "render/amounts.h"

/* A loss of this share of a profile is worth a warning colour. */
#define CONSIDERABLE 0.05

void overview_command(struct buffer *out, const struct profile *profile)
{
	for (size_t i = 0; i < profile->command.count; i++) {
		buffer_add_string(out, i ? " " : "");
		text_add_shell_word(out, profile_text(profile, profile->command.at[i]));
	}
}

static bool is_cpu_time(const char *event)
{
	return event_is(event, "cpu-clock") || event_is(event, "task-clock") || equal(event, "cpu");
}

void overview_total(struct buffer *out, const struct profile *profile, uint32_t id)
{
	if (id == NO_ID) {
		uint64_t calls = profile_call_count(profile);
		calls = calls == UNKNOWN ? 0 : calls;
		buffer_printf(out, "%s call%s", amount_count(calls).text, plural(calls));
		return;
	}
	const struct profile_event *event = &profile->events.at[id];
	const char *name = profile_text(profile, event->name);
	const char *unit = profile_text(profile, event->unit);
	buffer_add_string(out, amount_of_event(profile, id, event->total).text);
	if (profile_event_unit_ns(profile, id) && event->total == 0)
		buffer_add_string(out, " s");
	if (profile_event_unit_ns(profile, id) && is_cpu_time(name))
		buffer_add_string(out, " of CPU time");
	else if (profile_event_unit_ns(profile, id))
		buffer_printf(out, " of %s%s", name, ends_with(name, "time") ? "" : " time");
	else if (unit && !equal(unit, "count") && !equal(unit, name))
		buffer_printf(out, " %s (%s)", unit, name);
	else
		buffer_printf(out, " %s",
		              event->total == 1 && equal(name, "samples") ? "sample" : name);
	if (!event->exact && !(equal(name, "samples") && event->samples == event->total))
		buffer_printf(out, " in %s sample%s", amount_count(event->samples).text,
		              plural(event->samples));
}

struct remarks {
	struct buffer *out;
	size_t count;
	bool considerable;
};

static PRINTF(3, 4) void remark(struct remarks *remarks, double share, const char *format, ...)
{
	buffer_add_string(remarks->out, remarks->count++ ? "; " : "");
	remarks->considerable |= share >= CONSIDERABLE;
	va_list arguments;
	va_start(arguments, format);
	buffer_vprintf(remarks->out, format, arguments);
	va_end(arguments);
}

static void remark_on_samples(struct remarks *remarks, const struct profile *profile)
{
	struct quality quality = quality_of(profile);
	if (quality.samples == UNKNOWN) {
		remark(remarks, 0, "exact counts");
		return;
	}
	if (quality.samples == 0) {
		remark(remarks, 1, "no samples");
		return;
	}
	double unplaced = share_of(quality.unplaced_samples, quality.samples);
	if (unplaced > 0)
		remark(remarks, unplaced, "%s of samples in no known function",
		       amount_percent(unplaced).text);
	else
		remark(remarks, 0, "every sample in a function");

	double cut = share_of(quality.cut_stacks, quality.samples);
	uint64_t deep = profile->run.deep_stacks;
	if (quality.cut_stacks != UNKNOWN)
		remark(remarks, cut, "%s%s", cut > 0 ? amount_percent(cut).text : "no stack cut",
		       cut > 0 ? " of stacks cut" : "");
	if (quality.cut_stacks != UNKNOWN && deep > 0 && deep <= quality.cut_stacks)
		buffer_printf(remarks->out, " (%s too deep to copy)", amount_count(deep).text);

	uint64_t lost = profile->run.lost_samples;
	if (lost == 0)
		remark(remarks, 0, "no sample lost");
	else if (lost != UNKNOWN)
		remark(remarks, share_of(lost, (double)lost + quality.samples), "%s sample%s lost",
		       amount_count(lost).text, plural(lost));
}

static void remark_on_time(struct remarks *remarks, const struct profile *profile, uint64_t time,
                           const char *what)
{
	double sampled = 0;
	for (size_t id = 0; id < profile->events.count; id++)
		if (is_cpu_time(profile_event_name(profile, id)))
			sampled = profile->events.at[id].total;
	if (time > 0 && time != UNKNOWN)
		remark(remarks, share_of(time, time + sampled), "%s of %s", amount_time(time).text,
		       what);
}

bool overview_quality(struct buffer *out, const struct profile *profile)
{
	struct remarks remarks = {.out = out};
	if (profile->run.unfinished)
		remark(&remarks, 1, OVERVIEW_UNFINISHED);
	remark_on_samples(&remarks, profile);
	remark_on_time(&remarks, profile, profile->run.unsampled_ns, "CPU time not sampled");
	remark_on_time(&remarks, profile, profile->run.unseen_system_ns,
	               "system time that this user may not sample");
	if (profile->events.count == 0)
		remark(&remarks, 0, "no times");
	else if (profile->run.callers_from == CALLERS_UNKNOWN)
		remark(&remarks, 0, "no stacks, so no totals");
	else if (profile->run.callers_from == CALLERS_ESTIMATED)
		remark(&remarks, 0, "no stacks, so totals are estimates from call counts");
	return remarks.considerable;
}

void overview_print_quality(const struct terminal *terminal, const struct profile *profile)
{
	AUTO(vec_deinit) struct buffer line = {0};
	enum style style = overview_quality(&line, profile) ? STYLE_YELLOW : STYLE_DIM;
	terminal_paragraph(terminal, style, "Quality: ", buffer_string(&line));
	vec_each (note, &profile->notes)
		terminal_paragraph(terminal, STYLE_YELLOW,
		                   "Note:    ", profile_text(profile, *note));
}

/* Prints and empties the text, if there is any. */
static void print_fact(const struct terminal *terminal, const char *lead, struct buffer *text)
{
	if (text->count > 0)
		terminal_paragraph(terminal, STYLE_PLAIN, lead, buffer_string(text));
	text->count = 0;
}

void overview_circumstances(struct buffer *out, const struct profile *profile)
{
	time_t start = profile->run.start_ns / NS_PER_SECOND;
	struct tm local;
	char date[64];
	if (profile->run.start_ns != UNKNOWN && localtime_r(&start, &local) &&
	    strftime(date, sizeof(date), "%F %T %z", &local))
		buffer_add_string(out, date);
	if (profile->run.host != NO_ID)
		buffer_printf(out, "%son %s", out->count ? ", " : "",
		              profile_text(profile, profile->run.host));
	if (profile->run.duration_ns != UNKNOWN)
		buffer_printf(out, "%sfor %s", out->count ? ", " : "",
		              amount_time(profile->run.duration_ns).text);
}

void overview_print_info(const struct terminal *terminal, const struct profile *profile)
{
	AUTO(vec_deinit) struct buffer text = {0};
	terminal_paragraph(terminal, STYLE_PLAIN, "Format:  ", profile->format);
	overview_command(&text, profile);
	print_fact(terminal, "Command: ", &text);
	overview_circumstances(&text, profile);
	print_fact(terminal, "Ran:     ", &text);
	for (size_t id = 0; id < profile->events.count; id++) {
		buffer_printf(&text, "%s: ", profile_event_name(profile, id));
		overview_total(&text, profile, id);
		print_fact(terminal, "Event:   ", &text);
	}
	if (profile_call_count(profile) != UNKNOWN)
		terminal_paragraph(terminal, STYLE_PLAIN,
		                   "Calls:   ", amount_count(profile_call_count(profile)).text);
	buffer_printf(&text, "%s function%s", amount_count(profile->functions.count).text,
	              plural(profile->functions.count));
	if (profile->binaries.count > 0)
		buffer_printf(&text, ", %zu binar%s", profile->binaries.count,
		              profile->binaries.count == 1 ? "y" : "ies");
	if (profile->threads.count > 0)
		buffer_printf(&text, ", %s thread%s", amount_count(profile->threads.count).text,
		              plural(profile->threads.count));
	print_fact(terminal, "Holds:   ", &text);
	overview_print_quality(terminal, profile);
}
