/* gmon.out, for GNU gprof and the tools that read its files. */
#include "formats/format.h"
#include "formats/gmon/convert.h"
#include "formats/gmon/match.h"

static struct error *write_file(const struct profile *profile, const struct write_options *options,
                                FILE *out)
{
	AUTO(image_destroy) struct image *program = NULL;
	if (options->exe)
		TRY(image_open(options->exe, options->sysroot, &program));
	else if (!(program = match_main_program(profile)))
		return error_hint(error_new("a gmon.out is about one executable, and the profile "
		                            "names none that is here"),
		                  "give it with --exe");
	AUTO(gmon_deinit) struct gmon gmon = {0};
	TRY(gmon_from_profile(profile, options->event, program, &gmon, options->notes));
	return gmon_write(&gmon, out);
}

const struct writer write_gmon = {.name = "gmon", .write = write_file};
