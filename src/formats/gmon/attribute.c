#include "formats/gmon/attribute.h"

#include <inttypes.h>

#include "base/clock.h"
#include "formats/gmon/calls.h"
#include "formats/gmon/histogram.h"
#include "formats/imported.h"

enum { PAGE = 4096, TEXT_ROUNDING = 4 };

struct attribution {
	const struct gmon *gmon;
	struct image *program;
	struct profile *profile;
	uint64_t bias;    /* where the program was loaded, if the file has runtime addresses */
	uint64_t granule; /* return addresses were rounded down to a multiple of this */
	bool by_glibc;
	bool arcs_are_samples;
};

struct gmon_target gmon_target_of(const struct image *program)
{
	if (!program || !program->binary)
		return (struct gmon_target){0};
	return (struct gmon_target){program->binary->pointer_size, program->binary->big_endian};
}

uint32_t gmon_unknown_function(struct profile *profile, uint32_t binary, uint64_t address)
{
	const char *path =
	        binary == NO_ID ? NULL : profile_text(profile, profile->binaries.at[binary].path);
	uint32_t name = intern_printf(&profile->strings, "%s%s0x%" PRIx64,
	                              path ? path_name(path) : "", path ? "+" : "", address);
	return profile_function(profile, profile_imported_function(binary, name));
}

static bool covers_code(const struct image *program, uint64_t low, uint64_t high)
{
	size_t first = image_first_span(program, low);
	return first < program->spans.count && program->spans.at[first].start < high;
}

static uint64_t first_address(const struct image *program)
{
	const struct segment *first =
	        program->binary ? binary_segment(program->binary, PT_LOAD) : NULL;
	return first ? first->address : UNKNOWN;
}

/* Old C libraries write a PIE's runtime addresses, from the start of its image or its entry. */
static uint64_t find_bias(const struct image *program, const struct gmon_histogram *histogram)
{
	if (!program->binary || program->binary->type != ET_DYN ||
	    covers_code(program, histogram->low, histogram->high))
		return 0;
	uint64_t starts[] = {first_address(program), program->binary->entry & -TEXT_ROUNDING};
	for (size_t i = 0; i < COUNT_OF(starts); i++) {
		uint64_t bias = histogram->low - starts[i];
		if (bias % PAGE == 0 && histogram->high - bias - program->text_end < TEXT_ROUNDING)
			return bias;
	}
	return 0;
}

static void study_origin(struct attribution *work)
{
	const struct gmon *gmon = work->gmon;
	work->granule = 1;
	work->arcs_are_samples = gmon->histograms.count && !gmon->rate;
	if (gmon->histograms.count != 1 || work->arcs_are_samples)
		return;
	const struct gmon_histogram *histogram = gmon->histograms.at;
	if (work->program)
		work->bias = find_bias(work->program, histogram);
	if (!histogram_is_glibcs(histogram, gmon->target))
		return;
	uint64_t granule = 2 * gmon->target.pointer_size;
	vec_each (arc, &gmon->arcs)
		if ((arc->from - histogram->low) % granule)
			return;
	work->granule = granule;
	work->by_glibc = true;
}

static struct error *misfit(const struct image *program, const char *reason)
{
	return error_hint(error_new("it does not fit %s: %s", program->path, reason),
	                  "name the very build that ran, or run the program again");
}

/** The file holds no build id, so this goes by the end of the code and the places of calls. */
static struct error *check_fit(const struct attribution *work)
{
	const struct gmon *gmon = work->gmon;
	struct image *program = work->program;
	bool any_code = !gmon->histograms.count && !gmon->arcs.count;
	vec_each (histogram, &gmon->histograms)
		any_code |= covers_code(program, histogram->low - work->bias,
		                        histogram->high - work->bias);
	size_t strays = 0;
	vec_each (arc, &gmon->arcs) {
		uint64_t to = arc->to - work->bias;
		bool inside = image_find(program, to) != NO_ID;
		any_code |= inside;
		strays += work->by_glibc ? !calls_may_return_to(program, to) : !inside;
	}
	if (!any_code)
		return misfit(program, "none of its addresses lies in that program's code");

	const struct gmon_histogram *first = gmon->histograms.at;
	bool whole_program = gmon->histograms.count == 1 && gmon->rate &&
	                     first->low - work->bias == first_address(program);
	bool other_size = whole_program && program->text_end &&
	                  first->high - work->bias - program->text_end >= TEXT_ROUNDING;
	if (whole_program && work->by_glibc && strays &&
	    (other_size || strays > gmon->arcs.count / 10))
		return misfit(program, "it counts calls at places where that program counts none");
	if (other_size)
		profile_note(work->profile,
		             "the file does not fit %s, whose code ends at %#" PRIx64
		             ", not %#" PRIx64 ": if that is another build, the names are wrong",
		             program->path, program->text_end, first->high - work->bias);
	else if (strays)
		profile_note(work->profile,
		             "%zu of the file's %zu arcs do not fit %s: if that is another build, "
		             "the names are wrong",
		             strays, gmon->arcs.count, program->path);
	return NULL;
}

static void add_event(const struct gmon *gmon, struct profile *profile)
{
	bool is_time = gmon->rate && equal(gmon->dimension, GMON_SECONDS);
	if (is_time)
		profile_add_event(profile, "cpu-clock", "nanoseconds");
	else
		profile_add_event(profile, gmon->rate ? gmon->dimension : "samples", "count");
	profile->events.at[0].period =
	        is_time ? MAX((NS_PER_SECOND + gmon->rate / 2) / gmon->rate, 1) : 1;
	if (!is_time && gmon->rate > 1)
		profile_note(profile,
		             "the figures are samples, of which %u make one of the file's %s",
		             gmon->rate, gmon->dimension);
}

/** Gives the number of calls that turn out to have been made by a jump. */
static uint64_t add_arc(const struct attribution *work, const struct gmon_arc *raw)
{
	struct image *program = work->program;
	struct profile *profile = work->profile;
	uint64_t from = raw->from - work->bias, to = raw->to - work->bias;
	uint32_t callee = program ? image_find(program, to) : NO_ID;
	struct call_origin origin = {program ? image_find(program, from) : NO_ID, UNKNOWN};
	if (callee != NO_ID && !work->arcs_are_samples)
		origin = calls_origin(program, (struct range){from, from + work->granule}, callee);

	/* No call returns to the entry point: it is the stand-in for a caller that is not known. */
	if (work->granule == 1 && program && program->binary && from == program->binary->entry &&
	    !work->arcs_are_samples)
		origin = (struct call_origin){NO_ID, UNKNOWN};

	struct profile_arc arc = calls_arc(program, profile, origin);
	uint32_t binary = program ? image_binary_row(program, profile) : NO_ID;
	arc.callee = callee != NO_ID ? image_function_row(program, profile, callee)
	                             : gmon_unknown_function(profile, binary, to);
	arc.event = work->arcs_are_samples ? 0 : NO_ID;
	arc.value = raw->count;
	profile_add_arc(profile, arc);
	/* One with no arc may have been called from a library, as main is: its count is not 0. */
	profile->functions.at[arc.callee].counted |= !work->arcs_are_samples;
	return origin.by_jump ? raw->count : 0;
}

static bool starts_threads(const struct image *program)
{
	vec_each (each, &program->functions) {
		const struct function *function = each->function;
		const char *name = function->symbol ? function->symbol : function->given_name;
		if (name && (strstr(name, "pthread_create") || strstr(name, "_M_start_thread") ||
		             starts_with(name, "GOMP_parallel") || strstr(name, "__create_task")))
			return true;
	}
	return false;
}

static void add_notes(const struct attribution *work, uint64_t jumps)
{
	const struct gmon *gmon = work->gmon;
	struct profile *profile = work->profile;
	if (!work->program)
		profile_note(profile, "a gmon.out holds only addresses: for names, give its "
		                      "executable with --exe");
	else
		image_add_notes(work->program, profile);
	if (gmon->cut_at)
		imported_cut_at(profile, "offset", gmon->cut_at);
	if (gmon->full_bins)
		profile_note(profile,
		             "the histogram has saturated in %zu of its bins, so the hottest code "
		             "took longer than is shown",
		             gmon->full_bins);
	if (gmon->block_counts)
		profile_note(profile, "the file's basic-block counts are not used");
	if (work->arcs_are_samples && gmon->arcs.count)
		profile_note(profile,
		             "the file's arcs count samples, not calls, and pmcstat leaves "
		             "some out: callers may have cost more than is shown");
	if (jumps)
		profile_note(profile,
		             "tail calls (%" PRIu64 ") are shown under the function that made "
		             "them, not under the caller that the file names",
		             jumps);
	if (work->by_glibc && work->program && starts_threads(work->program))
		profile_note(profile,
		             "the program can start threads, and glibc loses calls that "
		             "threads make at once: link with libtruprof-pg for exact counts");
}

struct error *gmon_attribute(const struct gmon *gmon, struct image *program,
                             struct profile *profile)
{
	struct attribution work = {gmon, program, profile};
	study_origin(&work);
	if (program)
		TRY(check_fit(&work));
	add_event(gmon, profile);
	vec_each (histogram, &gmon->histograms)
		histogram_add_samples(histogram, gmon->target, work.bias, program, profile);
	uint64_t jumps = 0;
	vec_each (arc, &gmon->arcs)
		jumps = add_capped(jumps, add_arc(&work, arc));
	profile->run.callers_from = !work.arcs_are_samples ? CALLERS_ESTIMATED
	                            : gmon->arcs.count     ? CALLERS_FROM_ARCS
	                                                   : CALLERS_UNKNOWN;
	add_notes(&work, jumps);
	return NULL;
}
