/* The GNU layout of gmon.out. The -pg runtime includes this too. */
#pragma once

#define GMON_COOKIE "gmon"
#define GMON_SECONDS "seconds"

enum {
	GMON_GNU_VERSION = 1,
	GMON_SPARE_SIZE = 12,
	GMON_DIMENSION_SIZE = 15,
	/* The most that is written to a bin: one more would pass for a saturated one. */
	GMON_BIN_LIMIT = 0xfffe,
	/* gprof counts addresses in units of two bytes, so this is its finest bin. */
	GMON_BIN_WIDTH = 2,
};

enum gmon_tag { GMON_HISTOGRAM, GMON_ARC, GMON_BLOCK_COUNTS };
