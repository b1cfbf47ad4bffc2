/* The three layouts of gmon.out: GNU, 4.4BSD, and the older BSD one that has no version. */
#include "base/cursor.h"
#include "formats/gmon/gmon.h"
#include "profile/profile.h"

enum { BSD_VERSION = 0x51879, OLD_BSD_RATE = 100 };
/* A histogram that lacks more bytes than this has a damaged size. */
enum { MOST_MISSING = 1 << 24 };

static const struct gmon_target targets[] = {{8, false}, {4, false}, {8, true}, {4, true}};

/** One histogram record. */
struct record {
	uint64_t low, high;
	uint32_t rate;
	char dimension[GMON_DIMENSION_SIZE + 1];
	size_t bin_size;
};

struct parser {
	struct cursor in;
	size_t pointer_size;
	struct gmon *sum; /* NULL while a layout is only being tried */
	struct gmon_summary summary;
};

static struct parser parser_for(struct bytes file, struct gmon_target target, struct gmon *sum)
{
	return (struct parser){cursor_over(file, target.big_endian), target.pointer_size, sum};
}

static uint64_t read_pointer(struct parser *parser)
{
	return cursor_uint(&parser->in, parser->pointer_size);
}

/** Reads `size` bytes of bins. Those that a truncated file lacks stay empty. */
static struct error *add_histogram(struct parser *parser, struct record *record, uint64_t size)
{
	struct cursor *in = &parser->in;
	size_t held = MIN(size, cursor_left(in));
	if (record->high < record->low || size - held > MOST_MISSING ||
	    (size > held && size > record->bin_size * (record->high - record->low)))
		return error_new("offset %zu: a histogram's range or size is damaged",
		                 in->position);
	struct cursor bins = cursor_part(in, held);
	cursor_skip(in, size - held);
	parser->summary.histograms++;
	struct gmon *sum = parser->sum;
	if (!sum)
		return NULL;
	if (!record->dimension[0])
		strcpy(record->dimension, GMON_SECONDS);
	if (sum->dimension[0] &&
	    (sum->rate != record->rate || !equal(sum->dimension, record->dimension)))
		return error_new("its samples (%u for each of its %s) cannot be added to the "
		                 "earlier ones (%u for each of their %s)",
		                 record->rate, record->dimension, sum->rate, sum->dimension);
	sum->rate = record->rate;
	memcpy(sum->dimension, record->dimension, sizeof(sum->dimension));

	uint64_t *bin =
	        gmon_histogram(sum, record->low, record->high, size / record->bin_size)->bins.at;
	for (; cursor_left(&bins) >= record->bin_size; bin++) {
		uint64_t samples = cursor_uint(&bins, record->bin_size);
		sum->full_bins += samples == UINT64_MAX >> (64 - 8 * record->bin_size);
		if (samples) /* most pages of bins then stay untouched */
			*bin = add_capped(*bin, samples);
	}
	return NULL;
}

static void read_arc(struct parser *parser, size_t count_size)
{
	struct gmon_arc arc;
	arc.from = read_pointer(parser);
	arc.to = read_pointer(parser);
	arc.count = cursor_uint(&parser->in, count_size);
	if (parser->in.failed)
		return;
	parser->summary.arcs++;
	if (parser->sum)
		gmon_add_arc(parser->sum, arc);
}

static struct error *read_gnu_histogram(struct parser *parser)
{
	struct record record = {.bin_size = 2};
	record.low = read_pointer(parser);
	record.high = read_pointer(parser);
	uint64_t count = cursor_u32(&parser->in);
	record.rate = cursor_u32(&parser->in);
	struct bytes dimension = cursor_bytes(&parser->in, GMON_DIMENSION_SIZE + 1);
	if (!dimension.at)
		return NULL;
	strncpy(record.dimension, (const char *)dimension.at, GMON_DIMENSION_SIZE);
	return add_histogram(parser, &record, count * record.bin_size);
}

static bool is_gnu(struct bytes file)
{
	return file.size >= 8 && memcmp(file.at, GMON_COOKIE, 4) == 0 && !file.at[5] && !file.at[6];
}

static struct error *read_gnu(struct parser *parser)
{
	struct cursor *in = &parser->in;
	cursor_skip(in, strlen(GMON_COOKIE));
	parser->summary.version = cursor_u32(in);
	if (parser->summary.version != GMON_GNU_VERSION)
		return error_new("its version, %u, is not known", parser->summary.version);
	cursor_skip(in, GMON_SPARE_SIZE);
	while (cursor_left(in)) {
		uint8_t tag = cursor_u8(in);
		if (tag == GMON_HISTOGRAM) {
			TRY(read_gnu_histogram(parser));
		} else if (tag == GMON_ARC) {
			read_arc(parser, 4);
		} else if (tag == GMON_BLOCK_COUNTS) {
			cursor_skip(in, 2 * parser->pointer_size * cursor_u32(in));
			parser->summary.block_counts++;
		} else {
			return error_new("offset %zu: a record is of no known kind",
			                 in->position - 1);
		}
	}
	return NULL;
}

/*
 * A count is a C long. Where that has 32 bits and pointers have 64, as on Windows, the rest of the
 * record is left-over memory: the same in every arc, or more than any program could count up to.
 */
static size_t bsd_count_size(const struct parser *parser)
{
	if (parser->pointer_size == 4 || parser->in.big_endian)
		return parser->pointer_size;
	struct cursor in = parser->in;
	uint32_t first = 0;
	size_t arcs = 0, alike = 0;
	for (; cursor_left(&in) >= 24; arcs++) {
		cursor_skip(&in, 20);
		uint32_t upper = cursor_u32(&in);
		if (upper > UINT16_MAX)
			return 4;
		first = arcs ? first : upper;
		alike += upper == first;
	}
	return arcs > 2 && alike == arcs ? 4 : 8;
}

/** Leaves the parser at the bins. Gives the size of the header and the bins together. */
static uint32_t read_bsd_header(struct parser *parser, struct record *record, bool *versioned)
{
	*record = (struct record){.rate = OLD_BSD_RATE, .bin_size = 2};
	record->low = read_pointer(parser);
	record->high = read_pointer(parser);
	uint32_t size = cursor_u32(&parser->in);
	struct cursor rest = parser->in;
	*versioned = cursor_u32(&rest) == BSD_VERSION;
	if (*versioned) {
		record->rate = cursor_u32(&rest);
		/* FreeBSD has the width of wide bins here; other systems have junk. */
		int64_t bits = llabs((int32_t)cursor_u32(&rest));
		if (bits == 32 || bits == 64)
			record->bin_size = bits / 8;
		cursor_skip(&rest, 8);
		parser->in = rest;
	}
	return size;
}

static struct error *read_bsd(struct parser *parser)
{
	struct cursor *in = &parser->in;
	struct record record;
	bool versioned;
	uint32_t size = read_bsd_header(parser, &record, &versioned);
	if (in->failed || size < in->position)
		return error_new("offset 0: its header is damaged or cut off");
	TRY(add_histogram(parser, &record, size - in->position));
	for (size_t count_size = bsd_count_size(parser); cursor_left(in);) {
		read_arc(parser, count_size);
		cursor_skip(in, parser->pointer_size - count_size);
	}
	return NULL;
}

/** Whether the start of the file suits the target; the rest may be damaged. */
static bool header_suits(struct bytes file, struct gmon_target target)
{
	if (is_gnu(file))
		return target.big_endian == !file.at[4];
	struct parser parser = parser_for(file, target, NULL);
	struct record record;
	bool versioned;
	uint32_t size = read_bsd_header(&parser, &record, &versioned);
	if (versioned || size <= parser.in.position || size > file.size ||
	    record.low >= record.high)
		return versioned;
	/* With no version to go by, all must add up: bins of 2 to 32 bytes, then whole arcs. */
	uint64_t bytes_for_each = (record.high - record.low) / (size - parser.in.position);
	return size % 2 == 0 && bytes_for_each >= 1 && bytes_for_each <= 16 &&
	       (file.size - size) % (3 * target.pointer_size) == 0;
}

bool gmon_recognises(struct bytes file)
{
	for (size_t i = 0; i < COUNT_OF(targets); i++)
		if (header_suits(file, targets[i]))
			return true;
	return false;
}

static struct error *read_as(struct bytes file, struct gmon_target target, struct gmon *sum,
                             struct gmon_summary *ret)
{
	struct parser parser = parser_for(file, target, sum);
	struct error *error = is_gnu(file) ? read_gnu(&parser) : read_bsd(&parser);
	*ret = parser.summary;
	ret->is_cut = parser.in.failed;
	return error;
}

static bool reads_as(struct bytes file, struct gmon_target target, struct gmon_summary *ret)
{
	*ret = (struct gmon_summary){0};
	if (!header_suits(file, target))
		return false;
	AUTO(error_destroy) struct error *error = read_as(file, target, NULL, ret);
	return !error && !ret->is_cut;
}

/** The target for which the records end with the file, or else the one that gets furthest. */
static bool guess_target(struct bytes file, struct gmon_target *ret)
{
	size_t most = 0;
	for (size_t i = 0; i < COUNT_OF(targets); i++) {
		struct gmon_summary read;
		bool whole = reads_as(file, targets[i], &read);
		size_t progress = header_suits(file, targets[i]) + read.histograms + read.arcs;
		if (whole || progress > most)
			*ret = targets[i];
		if (whole)
			return true;
		most = MAX(most, progress);
	}
	return false;
}

static const char *endianness(struct gmon_target target)
{
	return target.big_endian ? "big-endian" : "little-endian";
}

struct error *gmon_parse(struct bytes file, struct gmon *gmon, struct gmon_summary *ret)
{
	if (!gmon_recognises(file))
		return error_new("it is not a gmon.out file");
	struct gmon_target *wanted = &gmon->target, own = targets[0];
	if (!wanted->pointer_size)
		guess_target(file, wanted);
	else if (!reads_as(file, *wanted, ret) && guess_target(file, &own))
		return error_new("it does not fit the executable: it is from a %d-bit %s program, "
		                 "not a %d-bit %s one",
		                 8 * own.pointer_size, endianness(own), 8 * wanted->pointer_size,
		                 endianness(*wanted));
	TRY(read_as(file, *wanted, gmon, ret));
	gmon->block_counts += ret->block_counts;
	gmon->cut_at = ret->is_cut ? file.size : gmon->cut_at;
	return NULL;
}
