/* The contents of sections that may be compressed. */
#pragma once

#include "base/buffer.h"
#include "binary/binary.h"

struct section_data {
	struct bytes bytes;
	void *owned;
};

/** The section called `name`, or its old compressed form .zdebug_*; NULL if absent or empty. */
const struct section *section_data_find(const struct binary *binary, const char *name);
MUST_USE struct error *section_data_read(const struct binary *binary, const struct section *section,
                                         struct section_data *ret);
/** Finds and reads a section. An absent section gives empty bytes. */
MUST_USE struct error *section_data_load(const struct binary *binary, const char *name,
                                         struct section_data *ret);
void section_data_deinit(struct section_data *data);
DEFINE_DEINIT(section_data_deinit, struct section_data)

/** Unpacks a section on a thread of its own. */
struct section_job;

/** NULL where that would gain nothing: if the section is absent, small or not compressed. */
struct section_job *section_job_start(const struct binary *binary, const char *name);
/** Waits for the job and destroys it. */
MUST_USE struct error *section_job_finish(struct section_job *job, struct section_data *ret);

/** Appends the contents of an xz stream to `out`. An error's message lacks its subject. */
MUST_USE struct error *unpack_xz(struct bytes packed, struct buffer *out);
