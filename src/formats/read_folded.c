/* Folded stacks: lines of the form "root;...;leaf COUNT". */
#include <math.h>

#include "base/lines.h"
#include "formats/format.h"
#include "formats/imported.h"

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

static bool recognises(struct bytes file)
{
	if (memchr(file.at, '\0', MIN(file.size, BUFSIZ)))
		return false;
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	size_t seen = 0, counted = 0;
	struct count count;
	for (char *line; seen < LINES_TO_TELL && (line = lines_next_data(&lines)); seen++) {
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

struct counted_stack {
	uint32_t stack;
	struct count count;
};

/* Counts with fractions cannot be numbers of samples. */
static void add_samples(struct profile *profile, const struct counted_stack *stacks, size_t count,
                        bool fractions)
{
	uint32_t event = fractions ? profile_add_event(profile, "weight", "millionths")
	                           : profile_add_event(profile, "samples", "count");
	profile->events.at[event].exact = fractions;
	for (const struct counted_stack *each = stacks; each < stacks + count; each++) {
		uint64_t weight = each->count.whole;
		if (fractions)
			weight = fmin(round((weight + each->count.fraction) * FRACTION_SCALE),
			              (double)INT64_MAX);
		if (weight > 0)
			profile_add_sample(profile, (struct profile_sample){
			                                    UNKNOWN, weight, fractions ? 0 : weight,
			                                    event, NO_ID, each->stack});
	}
}

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	(void)options;
	AUTO(folded_deinit) struct folded folded = {.profile = profile};
	AUTO(lines_deinit) struct lines lines = lines_over(file);
	AUTO(vec_deinit) VEC(struct counted_stack) stacks = {0};
	bool fractions = false;
	vec_reserve(&stacks, 0);
	for (char *line; (line = lines_next_data(&lines));) {
		struct count count;
		if (split_count(line, &count)) {
			fractions |= count.fraction > 0;
			vec_push(&stacks, {add_stack(&folded, skip_blanks(line)), count});
		} else if (lines.unterminated) {
			profile_note(profile, "the file is cut short: line %zu has no count",
			             lines.number);
		} else {
			return lines_error(&lines,
			                   "a folded stack must end with a space and a count");
		}
	}
	add_samples(profile, stacks.at, stacks.count, fractions);
	return NULL;
}

const struct reader read_folded = {"folded", READER_LAST_RESORT, recognises, read_file};
