#include "formats/gmon/histogram.h"

enum { SCALE_ONE = 0x10000 };

typedef unsigned __int128 uint128;

bool histogram_is_glibcs(const struct gmon_histogram *histogram, struct gmon_target target)
{
	uint64_t half = (histogram->high - histogram->low) / 2, unit = target.pointer_size;
	return half && 2 * histogram->bins.count == (half + unit - 1) / unit * unit;
}

/*
 * glibc rounds the number of bins up, and then finds a bin with profil(3)'s 16-bit scale. Dividing
 * the range evenly would put the last bins up to three places from where they were counted.
 */
static uint64_t bin_offset(const struct gmon_histogram *histogram, bool by_scale, uint64_t bin)
{
	uint64_t size = histogram->high - histogram->low, count = histogram->bins.count;
	if (!by_scale)
		return (uint128)size * bin / count;
	uint64_t scale = MIN((float)(2 * count) / (float)size * SCALE_ONE, SCALE_ONE);
	return 2 * ((bin * SCALE_ONE + scale - 1) / scale);
}

static void add_sample(struct profile *profile, uint32_t location, uint64_t weight, uint64_t count)
{
	uint32_t stack = profile_stack(profile, NO_ID, location);
	if (weight || count)
		profile_add_sample(
		        profile, (struct profile_sample){UNKNOWN, weight, count, 0, NO_ID, stack});
}

/** The part of the bin that a span holds; empty once the spans have passed it. */
static struct range overlap(const struct image *program, size_t span, struct range bin)
{
	if (span == program->spans.count || program->spans.at[span].start >= bin.end)
		return (struct range){0};
	return (struct range){MAX(bin.start, program->spans.at[span].start),
	                      MIN(bin.end, program->spans.at[span].end)};
}

/** What falls to the bytes from `before` to `after` of `all`, such that the parts add up. */
static uint64_t share(uint64_t whole, uint64_t before, uint64_t after, uint64_t all)
{
	return ((uint128)whole * after + all / 2) / all - ((uint128)whole * before + all / 2) / all;
}

/* Padding does not run, so only the bytes of functions get a share. */
static void share_bin(struct image *program, struct profile *profile, struct range bin,
                      uint64_t weight, uint64_t count)
{
	size_t first = image_first_span(program, bin.start);
	uint64_t all = 0, before = 0;
	struct range part;
	for (size_t i = first; (part = overlap(program, i, bin)).end; i++)
		all += part.end - part.start;
	if (!all) {
		add_sample(profile, image_location_row(program, profile, bin.start), weight, count);
		return;
	}
	for (size_t i = first; (part = overlap(program, i, bin)).end; i++) {
		uint64_t after = before + part.end - part.start;
		/* The first byte may belong to an instruction that began in the bin before. */
		add_sample(profile, image_location_row(program, profile, part.end - 1),
		           share(weight, before, after, all), share(count, before, after, all));
		before = after;
	}
}

void histogram_add_samples(const struct gmon_histogram *histogram, struct gmon_target target,
                           uint64_t bias, struct image *program, struct profile *profile)
{
	bool by_scale = histogram_is_glibcs(histogram, target);
	uint64_t low = histogram->low - bias, period = profile->events.at[0].period;
	for (size_t i = 0; i < histogram->bins.count; i++) {
		uint64_t count = histogram->bins.at[i];
		if (!count)
			continue;
		uint64_t weight = MIN((uint128)count * period, UNKNOWN - 1);
		struct range bin = {low + bin_offset(histogram, by_scale, i),
		                    low + bin_offset(histogram, by_scale, i + 1)};
		bin.end = MAX(bin.end, bin.start + 1);
		if (program) {
			share_bin(program, profile, bin, weight, count);
		} else {
			struct profile_location nowhere = {NO_ID, NO_ID, bin.start};
			add_sample(profile, profile_location(profile, nowhere), weight, count);
		}
	}
}
