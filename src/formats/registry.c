#include "formats/registry.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/lines.h"
#include "formats/gzip.h"
#include "profile/limits.h"

#define ROW(name) extern const struct reader name;
#include "readers.inc"
#undef ROW
#define ROW(name) extern const struct writer name;
#include "writers.inc"
#undef ROW

#define ROW(name) &name,
static const struct reader *const readers[] = {
#include "readers.inc"
};

const struct writer *const format_writers[] = {
#include "writers.inc"
        NULL,
};

static struct error *not_a_profile(struct bytes file)
{
	if (file.size == 0)
		return error_new("the file is empty");
	if (file_starts_with(file, "\xff\xfe") || file_starts_with(file, "\xfe\xff"))
		return error_hint(error_new("this text is in UTF-16"),
		                  "convert it with 'iconv -f UTF-16 -t UTF-8'");
	if (file_starts_with(file, "\177ELF"))
		return error_hint(error_new("this is a program, not a profile"),
		                  "to profile it, run 'truprof -- PROGRAM'; to name a gmon.out's "
		                  "functions, give it with --exe");
	if (memmem(file.at, MIN(file.size, BUFSIZ), "\n\t    ", strlen("\n\t    ")) &&
	    memmem(file.at, MIN(file.size, BUFSIZ), " (/", strlen(" (/")))
		return error_hint(
		        error_new("this looks like perf script's text without its headings"),
		        "have comm, tid and time among the fields of -F");
	AUTO(vec_deinit) struct buffer names = {0};
	for (size_t i = 0; i < COUNT_OF(readers); i++)
		buffer_printf(&names, "%s%s", i ? ", " : "", readers[i]->name);
	return error_hint(error_new("not a profile in any format that truprof reads"),
	                  "it reads: %s", buffer_string(&names));
}

static struct error *read_with(const struct reader *reader, struct bytes file,
                               const struct read_options *options, struct profile **ret)
{
	AUTO(profile_destroy)
	struct profile *profile = profile_create(reader->name, options->keep_times);
	TRY(reader->read(file, options, profile));
	TRY(profile_check_limits(profile));
	*ret = TAKE(profile);
	return NULL;
}

struct error *format_load_bytes(struct bytes file, const struct read_options *given,
                                struct profile **ret)
{
	struct read_options options = *given;
	AUTO(vec_deinit) struct buffer inflated = {0};
	if (gzip_recognises(file)) {
		TRY(gzip_inflate(file, &inflated));
		file = buffer_bytes(&inflated);
		options.is_mapped = false;
	}
	for (enum reader_rank rank = 0; file.size && rank < READER_RANKS; rank++) {
		if (rank == READER_BY_SHAPE)
			TRY(lines_check_lengths(file));
		for (size_t i = 0; i < COUNT_OF(readers); i++)
			if (readers[i]->rank == rank && readers[i]->recognises(file))
				return read_with(readers[i], file, &options, ret);
	}
	return not_a_profile(file);
}

static uint64_t modified_ns(const char *path)
{
	struct stat status;
	int result = equal(path, "-") ? fstat(STDIN_FILENO, &status) : stat(path, &status);
	return result == 0 && S_ISREG(status.st_mode) ? timespec_ns(status.st_mtim)
	                                              : clock_read(CLOCK_REALTIME);
}

struct error *format_load(const char *path, const struct read_options *options,
                          struct profile **ret)
{
	AUTO(file_contents_deinit) struct file_contents file = {0};
	struct error *error = file_contents_read(path, &file);
	if (error && error->number == EISDIR && starts_with(path_name(path), "perf.data"))
		return error_hint(error, "run 'perf script -i %s | truprof report -'", path);
	TRY(error);
	return format_load_contents(path, &file, options, ret);
}

struct error *format_load_contents(const char *path, const struct file_contents *file,
                                   const struct read_options *options, struct profile **ret)
{
	struct read_options own = *options;
	own.is_mapped = file->mapped;
	own.modified_ns = modified_ns(path);
	return error_wrap(format_load_bytes(file->bytes, &own, ret), "%s",
	                  equal(path, "-") ? "standard input" : path);
}
