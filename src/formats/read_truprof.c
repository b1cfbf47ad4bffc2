#include "formats/format.h"
#include "profile/loader.h"

static struct error *read_file(struct bytes file, const struct read_options *options,
                               struct profile *profile)
{
	(void)options;
	return profile_load(file, profile);
}

const struct reader read_truprof = {"truprof", READER_BY_MAGIC, profile_is_saved_in, read_file};
