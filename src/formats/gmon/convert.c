#include "formats/gmon/convert.h"

#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "base/sorted.h"
#include "formats/gmon/attribute.h"
#include "formats/gmon/match.h"

enum {
	FINEST_RATE = 1000000,
	/* A gap of more bytes than this between samples starts a new histogram. */
	WIDEST_GAP = 1 << 24,
	/* With more records than this, a bin gets a histogram of its own to repeat. */
	MOST_REPEATS = 4,
};

struct point {
	uint64_t address, value;
};
typedef VEC(struct point) point_vec;

struct conversion {
	const struct profile *profile;
	const struct image *program;
	id_vec matches;
	struct gmon *gmon;
	struct interner *notes;
};

/* A stub counts as a part of its library: it has no symbol, so gprof would blame _init for it. */
static uint32_t match_of(const struct conversion *work, uint32_t function)
{
	uint32_t id = function == NO_ID ? NO_ID : work->matches.at[function];
	return id == NO_ID || image_is_stub(work->program, id) ? NO_ID : id;
}

/** An address in a function whose whole bin lies in it, if the function has room for that. */
static uint64_t settle(const struct image *program, uint32_t function, uint64_t address)
{
	if (image_find(program, address) != function)
		address = program->functions.at[function].function->entry;
	uint64_t bin = address & -GMON_BIN_WIDTH;
	if (image_find(program, bin) != function)
		return image_find(program, address + 1) == function ? address + 1 : address;
	if (image_find(program, bin + 1) != function && image_find(program, bin - 1) == function)
		return bin - 1;
	return address;
}

/** UNKNOWN if the sample lies outside the program. */
static uint64_t sample_address(const struct conversion *work, const struct profile_sample *sample)
{
	const struct profile *profile = work->profile;
	uint32_t id = profile->stacks.at[sample->stack].location;
	if (id == NO_ID || profile->locations.at[id].frame == NO_ID)
		return UNKNOWN;
	const struct profile_location *location = &profile->locations.at[id];
	uint32_t function = match_of(work, profile_machine_function(profile, location->frame));
	return function == NO_ID ? UNKNOWN : settle(work->program, function, location->address);
}

/** Sums the weights by bin, in order of address. Gives the total. */
static uint64_t gather_points(const struct conversion *work, uint32_t event, point_vec *points)
{
	uint64_t total = 0;
	vec_each (sample, &work->profile->samples) {
		if (!profile_event_includes(work->profile, event, sample->event))
			continue;
		uint64_t address = sample_address(work, sample);
		if (address == UNKNOWN)
			continue;
		vec_push(points, {address & -GMON_BIN_WIDTH, sample->weight});
		total = add_capped(total, sample->weight);
	}
	vec_sort_by(points, address);
	size_t kept = 0;
	vec_each (point, points) {
		struct point *last = kept ? &points->at[kept - 1] : NULL;
		if (last && last->address == point->address)
			last->value = add_capped(last->value, point->value);
		else
			points->at[kept++] = *point;
	}
	points->count = kept;
	return total;
}

/** Sets the file's unit, in which gprof's 31-bit sums must hold the total. Gives its weight. */
static double choose_unit(const struct conversion *work, const struct profile_event *event,
                          uint64_t total)
{
	struct gmon *gmon = work->gmon;
	if (equal(profile_text(work->profile, event->unit), "nanoseconds")) {
		bool by_period = event->period && event->period != UNKNOWN;
		gmon->rate = by_period ? MAX(llround((double)NS_PER_SECOND / event->period), 1)
		                       : FINEST_RATE;
		while (gmon->rate >= 10 && (double)total * gmon->rate / NS_PER_SECOND > INT32_MAX)
			gmon->rate /= 10;
		return (double)NS_PER_SECOND / gmon->rate;
	}
	int exponent = 0;
	for (; total > INT32_MAX; total /= 1000)
		exponent += 3;
	const char *name = profile_text(work->profile, event->name);
	gmon->rate = 1;
	memset(gmon->dimension, 0, sizeof(gmon->dimension));
	if (exponent)
		snprintf(gmon->dimension, sizeof(gmon->dimension), "1e%d %.9s", exponent % 100,
		         name);
	else
		snprintf(gmon->dimension, sizeof(gmon->dimension), "%s", name);
	return pow(10, exponent);
}

/* Rounds the running total, not each bin, so that no run of bins is more than one tick out. */
static void weights_to_ticks(point_vec *points, double tick)
{
	double sum = 0;
	uint64_t given = 0;
	vec_each (point, points) {
		sum += point->value / tick;
		point->value = MIN(round(sum), INT32_MAX) - given;
		given += point->value;
	}
}

static bool is_hot(const struct point *point)
{
	return point->value > (uint64_t)MOST_REPEATS * GMON_BIN_LIMIT;
}

static void add_histograms(struct gmon *gmon, const point_vec *points)
{
	for (size_t first = 0, end; first < points->count; first = end) {
		const struct point *at = points->at;
		for (end = first + 1; end < points->count; end++)
			if (is_hot(&at[first]) || is_hot(&at[end]) ||
			    at[end].address - at[end - 1].address > WIDEST_GAP)
				break;
		uint64_t low = at[first].address, high = at[end - 1].address + GMON_BIN_WIDTH;
		struct gmon_histogram *histogram =
		        gmon_histogram(gmon, low, high, (high - low) / GMON_BIN_WIDTH);
		for (size_t i = first; i < end; i++)
			histogram->bins.at[(at[i].address - low) / GMON_BIN_WIDTH] = at[i].value;
	}
}

static void convert_samples(const struct conversion *work, uint32_t event)
{
	AUTO(vec_deinit) point_vec points = {0};
	const struct profile_event *row = &work->profile->events.at[event];
	uint64_t total = gather_points(work, event, &points);
	weights_to_ticks(&points, choose_unit(work, row, total));
	add_histograms(work->gmon, &points);
	if (total < row->total)
		intern_printf(
		        work->notes,
		        "%.3g%% of the samples are left out: they lie outside the functions of "
		        "%s, and a gmon.out is about one executable",
		        100.0 * (row->total - total) / row->total, work->program->path);
}

static void convert_arcs(const struct conversion *work)
{
	const struct profile *profile = work->profile;
	const struct image *program = work->program;
	uint64_t lost = 0, adopted = 0;
	vec_each (arc, &profile->arcs) {
		if (arc->event != NO_ID || !arc->value)
			continue;
		uint32_t caller = match_of(work, arc->caller), callee = match_of(work, arc->callee);
		if (callee == NO_ID) {
			lost = add_capped(lost, arc->value);
			continue;
		}
		adopted = add_capped(adopted, caller == NO_ID ? arc->value : 0);
		uint64_t site =
		        arc->site == NO_ID ? UNKNOWN : profile->locations.at[arc->site].address;
		uint64_t from = caller == NO_ID ? program->binary->entry
		                                : settle(program, caller, site + 1);
		gmon_add_arc(work->gmon,
		             (struct gmon_arc){from, program->functions.at[callee].function->entry,
		                               arc->value});
	}
	if (adopted)
		intern_printf(work->notes,
		              "gprof needs a caller for each call, so the entry point (_start) "
		              "stands in for %" PRIu64 " with none in the executable",
		              adopted);
	if (lost)
		intern_printf(work->notes,
		              "%" PRIu64 " of the calls went to functions that are not in %s, "
		              "being inlined everywhere or in a library: those are left out",
		              lost, program->path);
}

struct error *gmon_from_profile(const struct profile *profile, uint32_t event,
                                const struct image *program, struct gmon *gmon,
                                struct interner *notes)
{
	if (!program->binary || !program->functions.count)
		return error_new("%s is not an executable with functions in it", program->path);
	AUTO(vec_deinit) id_vec matches = {0};
	TRY(match_functions(program, profile, &matches));
	struct conversion work = {profile, program, matches, gmon, notes};
	*gmon = (struct gmon){gmon_target_of(program), .rate = 100, .dimension = GMON_SECONDS};
	if (event < profile->events.count)
		convert_samples(&work, event);
	convert_arcs(&work);
	if (!gmon->histograms.count && !gmon->arcs.count) {
		struct error *error =
		        error_new("the profile has no samples and no calls in %s", program->path);
		if (!profile->notes.count)
			return error;
		return error_hint(error, "%s", profile_text(profile, profile->notes.at[0]));
	}
	/* gprof prints no flat profile from a file without a histogram. */
	uint64_t low = program->spans.at[0].start & -GMON_BIN_WIDTH;
	if (!gmon->histograms.count)
		gmon_histogram(gmon, low, low + GMON_BIN_WIDTH, 1);
	return NULL;
}
