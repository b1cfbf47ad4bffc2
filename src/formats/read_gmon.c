/* gmon.out, which programs built with -pg leave, and FreeBSD's pmcstat -g. */
#include "formats/format.h"
#include "formats/gmon/attribute.h"

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	AUTO(image_destroy) struct image *program = NULL;
	if (options->exe)
		TRY(image_open(options->exe, options->sysroot, &program));
	AUTO(gmon_deinit) struct gmon gmon = {.target = gmon_target_of(program)};
	struct gmon_summary summary;
	TRY(gmon_parse(file, &gmon, &summary));
	return gmon_attribute(&gmon, program, profile);
}

const struct reader read_gmon = {
        .name = "gmon",
        .rank = READER_BY_MAGIC,
        .recognises = gmon_recognises,
        .read = read_file,
};
