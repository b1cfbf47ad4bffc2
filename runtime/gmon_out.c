/* The executable's part of the results, as GNU gprof reads it. */
#include <limits.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats/gmon/layout.h"
#include "runtime.h"

enum { RATE = 1000, NS_PER_COUNT = 1000000000 / RATE, TEXT_ROUNDING = 4 };

struct writer {
	FILE *out;
	struct tpg_text text;
	uint32_t *bins;
	uint64_t carried_ns; /* so that rounding loses nothing */
};

static void put(FILE *out, uint64_t value, size_t size)
{
	fwrite_unlocked(&value, size, 1, out);
}

static bool is_in_text(const struct writer *writer, uint64_t address)
{
	return address >= writer->text.low && address < writer->text.high;
}

static void add_to_bin(struct arc *arc, void *context)
{
	struct writer *writer = context;
	if (!(arc->key.to & PG_SAMPLE) || !is_in_text(writer, arc->key.from))
		return;
	writer->carried_ns += arc->count;
	writer->bins[(arc->key.from - writer->text.low) / GMON_BIN_WIDTH] +=
	        writer->carried_ns / NS_PER_COUNT;
	writer->carried_ns %= NS_PER_COUNT;
}

static void write_arc(struct arc *arc, void *context)
{
	const struct writer *writer = context;
	uint64_t to = arc->key.to & ~PG_RETIRED;
	if (!is_in_text(writer, to))
		return;
	/* gprof drops a call from a library, so the program's entry point stands in. */
	uint64_t from = is_in_text(writer, arc->key.from) ? arc->key.from : getauxval(AT_ENTRY);
	for (uint64_t left = arc->count, part; left; left -= part) {
		part = left < UINT32_MAX ? left : UINT32_MAX;
		put(writer->out, GMON_ARC, 1);
		put(writer->out, from - writer->text.bias, 8);
		put(writer->out, to - writer->text.bias, 8);
		put(writer->out, part, 4);
	}
}

/** Takes from the bins what one record can hold. Gives whether any is left. */
static bool write_histogram(const struct writer *writer, size_t count)
{
	static const char dimension[GMON_DIMENSION_SIZE] = GMON_SECONDS;
	put(writer->out, GMON_HISTOGRAM, 1);
	put(writer->out, writer->text.low - writer->text.bias, 8);
	put(writer->out, writer->text.high - writer->text.bias, 8);
	put(writer->out, count, 4);
	put(writer->out, RATE, 4);
	fwrite(dimension, sizeof(dimension), 1, writer->out);
	put(writer->out, dimension[0], 1);
	bool more = false;
	for (uint32_t *bin = writer->bins; bin < writer->bins + count; bin++) {
		uint32_t part = *bin < GMON_BIN_LIMIT ? *bin : GMON_BIN_LIMIT;
		putc_unlocked(part & 0xff, writer->out);
		putc_unlocked(part >> 8, writer->out);
		if (part)
			more |= (*bin -= part) != 0;
	}
	return more;
}

static void visit(tpg_visitor *visitor, struct writer *writer, bool with_relatives)
{
	tpg_tables_visit(visitor, writer);
	if (with_relatives)
		tpg_store_visit_relatives(visitor, writer);
}

static bool write_records(FILE *out, struct tpg_text text, bool with_relatives)
{
	size_t count = (text.high - text.low) / GMON_BIN_WIDTH, size = count * sizeof(uint32_t);
	void *bins = mmap(NULL, size, PROT_READ | PROT_WRITE,
	                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (bins == MAP_FAILED)
		return false;
	struct writer writer = {out, text, bins, NS_PER_COUNT / 2};
	fputs(GMON_COOKIE, out);
	put(out, GMON_GNU_VERSION, 4);
	fwrite((char[GMON_SPARE_SIZE]){0}, GMON_SPARE_SIZE, 1, out);
	visit(add_to_bin, &writer, with_relatives);
	while (write_histogram(&writer, count))
		continue;
	visit(write_arc, &writer, with_relatives);
	munmap(bins, size);
	return !ferror(out);
}

void tpg_write_gmon(const char *path, struct tpg_text text, bool with_relatives)
{
	if (text.high <= text.low)
		return;
	text.low -= text.low % TEXT_ROUNDING;
	text.high += -text.high % TEXT_ROUNDING;
	/* Renamed when whole, as two processes may be writing it at once. */
	static char temporary[PATH_MAX + sizeof(".4294967295.tmp")];
	snprintf(temporary, sizeof(temporary), "%s.%d.tmp", path, getpid());
	FILE *out = fopen(temporary, "wxe");
	bool written = out && write_records(out, text, with_relatives);
	if (out && fclose(out) == 0 && written && rename(temporary, path) == 0)
		return;
	tpg_complain("cannot write", path);
	if (out)
		unlink(temporary);
}
