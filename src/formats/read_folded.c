/* Folded stacks: lines of the form "root;...;leaf COUNT". */
#include <math.h>

#include "base/limits.h"
#include "base/lines.h"
#include "formats/format.h"
#include "formats/imported.h"
#include "profile/limits.h"

enum { LINES_TO_TELL = 5 };

/* Counts with a fraction are kept to this many parts of 1. */
#define FRACTION_SCALE 1e6

struct count {
	uint64_t whole;
	double fraction;
};

/* A frame of the line before. Most files are sorted, so that lines start alike. */
struct step {
	size_t end; /* of its name in the line */
	uint32_t stack;
};

struct folded {
	struct profile *profile;
	struct interner names;
	id_vec location_of_name;
	struct buffer previous;
	VEC(struct step) steps;
};

static void folded_deinit(struct folded *folded)
{
	interner_deinit(&folded->names);
	vec_deinit(&folded->location_of_name);
	vec_deinit(&folded->previous);
	vec_deinit(&folded->steps);
}
DEFINE_DEINIT(folded_deinit, struct folded)

/* Cuts the count off the line. */
static bool split_count(char *line, struct count *ret)
{
	char *start = line + strlen(line);
	while (start > line && !is_blank(start[-1]))
		start--;
	char *end = start;
	*ret = (struct count){0};
	if (start == line || !scan_number(&end, 10, &ret->whole) || ret->whole == UNKNOWN)
		return false;
	if (*end == '.' && !end[1 + strspn(end + 1, "0123456789")])
		ret->fraction = strtod(end, NULL);
	else if (*end)
		return false;
	while (start > line && is_blank(start[-1]))
		start--;
	*start = '\0';
	return true;
}

/* A frame may start with #, as a comment does. */
static char *next_stack(struct lines *lines)
{
	for (char *line; (line = lines_next(lines));)
		if (*line && (*line != '#' || (!is_blank(line[1]) && strchr(line, ';'))))
			return line;
	return NULL;
}

static bool recognises(struct bytes file)
{
	if (memchr(file.at, '\0', MIN(file.size, BUFSIZ)))
		return false;
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	size_t seen = 0, counted = 0;
	struct count count;
	for (char *line; seen < LINES_TO_TELL && (line = next_stack(&lines)); seen++) {
		if (!split_count(line, &count))
			continue;
		if (strchr(line, ';'))
			return true;
		counted++;
	}
	return seen > 0 && counted == seen;
}

static uint32_t add_frame(struct folded *folded, uint32_t parent, const char *text, size_t length)
{
	uint32_t id = intern_bytes(&folded->names, text, length);
	const char *name = interned(&folded->names, id);
	if (id == folded->location_of_name.count)
		vec_push(&folded->location_of_name, NO_ID);
	if (parent == NO_ID && equal(name, "[cut]"))
		return profile_cut_stack(folded->profile);
	if (folded->location_of_name.at[id] == NO_ID)
		folded->location_of_name.at[id] = imported_location(
		        folded->profile, NO_ID, *name && !equal(name, "[unknown]") ? name : NULL);
	return profile_stack(folded->profile, parent, folded->location_of_name.at[id]);
}

static size_t depth_of(const char *line)
{
	size_t depth = 1;
	for (; *line; line++)
		depth += *line == ';';
	return depth;
}

static uint32_t add_stack(struct folded *folded, const char *line)
{
	size_t length = strlen(line), alike = 0;
	while (alike < MIN(length, folded->previous.count) &&
	       folded->previous.at[alike] == (uint8_t)line[alike])
		alike++;
	while (folded->steps.count > 0 && vec_last(&folded->steps)->end >= alike)
		folded->steps.count--;
	folded->previous.count = 0;
	buffer_add(&folded->previous, line, length);

	/* As if a frame ended just before the line. */
	struct step step = {SIZE_MAX, NO_ID};
	if (folded->steps.count > 0)
		step = *vec_last(&folded->steps);
	while (step.end != length) {
		const char *name = line + (step.end + 1), *end = strchrnul(name, ';');
		step = (struct step){end - line, add_frame(folded, step.stack, name, end - name)};
		vec_push(&folded->steps, step);
	}
	return step.stack;
}

/* difffolded.pl writes two counts. A name may end in a number too, but hardly on every line. */
static bool has_two_counts(struct bytes file)
{
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	size_t seen = 0;
	struct count first, second;
	for (char *line; (line = next_stack(&lines)); seen++)
		if (!split_count(line, &second) || !split_count(line, &first))
			return false;
	return seen > 1;
}

struct counted_stack {
	uint32_t stack, event;
	struct count count;
};

/* Counts with fractions cannot be numbers of samples. */
static void add_sample(struct profile *profile, const struct counted_stack *line, bool fractions)
{
	struct profile_sample sample = {UNKNOWN, line->count.whole, line->count.whole, line->event,
	                                NO_ID,   line->stack};
	if (fractions) {
		double scaled = (line->count.whole + line->count.fraction) * FRACTION_SCALE;
		sample.weight = fmin(round(scaled), (double)INT64_MAX);
		sample.count = 0;
	}
	if (sample.weight > 0)
		profile_add_sample(profile, sample);
}

static void add_events(struct profile *profile, uint32_t columns, bool fractions)
{
	const char *unit = fractions ? "millionths" : "count";
	if (columns == 1) {
		profile_add_event(profile, fractions ? "weight" : "samples", unit);
	} else {
		profile_add_event(profile, "before", unit);
		profile_add_event(profile, "after", unit);
		profile_note(profile,
		             "each line has two counts, read as the events before and after");
	}
	vec_each (event, &profile->events)
		event->exact = fractions;
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(folded_deinit) struct folded folded = {.profile = profile};
	AUTO(lines_deinit) struct lines lines = lines_through(file, options->is_mapped);
	AUTO(vec_deinit) VEC(struct counted_stack) stacks = {0};
	uint32_t columns = has_two_counts(file) ? 2 : 1;
	bool fractions = false;
	for (char *line; (line = next_stack(&lines));) {
		struct count counts[2] = {0};
		if (!split_count(line, &counts[columns - 1])) {
			if (!lines.unterminated)
				return lines_error(
				        &lines, "a folded stack must end with a space and a count");
			imported_cut_at(profile, "line", lines.number);
			break;
		}
		if (columns == 2)
			split_count(line, &counts[0]);
		if (lines.text.count > STACK_DEPTH_LIMIT)
			TRY(error_wrap(profile_check_depth(depth_of(line)), "line %zu",
			               lines.number));
		uint32_t stack = add_stack(&folded, skip_blanks(line));
		for (uint32_t event = 0; event < columns; event++) {
			fractions |= counts[event].fraction > 0;
			vec_push(&stacks, {stack, event, counts[event]});
		}
	}
	add_events(profile, columns, fractions);
	vec_each (stack, &stacks)
		add_sample(profile, stack, fractions);
	return NULL;
}

const struct reader read_folded = {"folded", READER_LAST_RESORT, recognises, read_file};
