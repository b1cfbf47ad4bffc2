#include "formats/gmon/gmon.h"

#include "profile/profile.h"

/* The largest record, without its bins. */
enum { RECORD_SIZE = 41 };

void gmon_deinit(struct gmon *gmon)
{
	vec_each (histogram, &gmon->histograms)
		vec_deinit(&histogram->bins);
	vec_deinit(&gmon->histograms);
	vec_deinit(&gmon->arcs);
	index_deinit(&gmon->histogram_index);
	index_deinit(&gmon->arc_index);
}

struct gmon_histogram *gmon_histogram(struct gmon *gmon, uint64_t low, uint64_t high, size_t bins)
{
	uint32_t hash = hash_pair(hash_pair(low, high), bins);
	index_each (id, &gmon->histogram_index, hash) {
		struct gmon_histogram *known = &gmon->histograms.at[id];
		if (known->low == low && known->high == high && known->bins.count == bins)
			return known;
	}
	index_add(&gmon->histogram_index, hash, gmon->histograms.count);
	vec_push(&gmon->histograms, {low, high, {NEW_ARRAY(uint64_t, bins), bins, bins}});
	return vec_last(&gmon->histograms);
}

void gmon_add_arc(struct gmon *gmon, struct gmon_arc arc)
{
	uint32_t hash = hash_pair(arc.from, arc.to);
	index_each (id, &gmon->arc_index, hash) {
		struct gmon_arc *known = &gmon->arcs.at[id];
		if (known->from == arc.from && known->to == arc.to) {
			known->count = add_capped(known->count, arc.count);
			return;
		}
	}
	index_add(&gmon->arc_index, hash, gmon->arcs.count);
	vec_push(&gmon->arcs, arc);
}

static void put(FILE *out, struct gmon_target target, uint64_t value, size_t size)
{
	for (size_t i = 0; i < size; i++)
		putc_unlocked((uint8_t)(value >> 8 * (target.big_endian ? size - 1 - i : i)), out);
}

static void write_histogram(const struct gmon *gmon, const struct gmon_histogram *histogram,
                            FILE *out)
{
	struct gmon_target target = gmon->target;
	bool more = true;
	for (uint64_t written = 0; more; written += GMON_BIN_LIMIT) {
		putc(GMON_HISTOGRAM, out);
		put(out, target, histogram->low, target.pointer_size);
		put(out, target, histogram->high, target.pointer_size);
		put(out, target, histogram->bins.count, 4);
		put(out, target, gmon->rate, 4);
		fwrite(gmon->dimension, 1, GMON_DIMENSION_SIZE, out);
		putc(gmon->dimension[0], out);
		more = false;
		vec_each (bin, &histogram->bins) {
			uint64_t left = *bin > written ? *bin - written : 0;
			put(out, target, MIN(left, GMON_BIN_LIMIT), 2);
			more |= left > GMON_BIN_LIMIT;
		}
	}
}

static void write_arc(struct gmon_target target, struct gmon_arc arc, FILE *out)
{
	do {
		uint32_t part = MIN(arc.count, UINT32_MAX);
		putc(GMON_ARC, out);
		put(out, target, arc.from, target.pointer_size);
		put(out, target, arc.to, target.pointer_size);
		put(out, target, part, 4);
		arc.count -= part;
	} while (arc.count);
}

/** About how many bytes the repeated records take. */
static double size_of_repeats(const struct gmon *gmon)
{
	double size = 0;
	vec_each (histogram, &gmon->histograms) {
		uint64_t most = 0;
		vec_each (bin, &histogram->bins)
			most = MAX(most, *bin);
		size += (double)most / GMON_BIN_LIMIT * (RECORD_SIZE + 2.0 * histogram->bins.count);
	}
	vec_each (arc, &gmon->arcs)
		size += (double)arc->count / UINT32_MAX * RECORD_SIZE;
	return size;
}

struct error *gmon_write(const struct gmon *gmon, FILE *out)
{
	if (size_of_repeats(gmon) > UINT32_MAX)
		return error_new("the counts are so large that a gmon.out would need over 4 GiB");
	fputs(GMON_COOKIE, out);
	put(out, gmon->target, GMON_GNU_VERSION, 4);
	fwrite((char[GMON_SPARE_SIZE]){0}, 1, GMON_SPARE_SIZE, out);
	vec_each (histogram, &gmon->histograms)
		write_histogram(gmon, histogram, out);
	vec_each (arc, &gmon->arcs)
		write_arc(gmon->target, *arc, out);
	return NULL;
}
