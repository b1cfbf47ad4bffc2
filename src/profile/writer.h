/* Saves a profile, whole or piece by piece while it grows. */
#pragma once

#include "base/output.h"
#include "profile/schema.h"

/** Only its owner may read a new profile. */
enum { PROFILE_FILE_MODE = 0600 };

struct profile_writer;

/** `profile` and `output` must outlive the writer. */
struct profile_writer *profile_writer_create(const struct profile *profile, struct output *output);
void profile_writer_destroy(struct profile_writer *writer);
DEFINE_DESTROY(profile_writer_destroy, struct profile_writer)

/** The writer saves only the samples that it is given here, not those in the profile. */
void profile_writer_add_sample(struct profile_writer *writer, const struct profile_sample *sample);
/** The same, but when many wait it writes them, and the rows that samples can refer to. */
void profile_writer_stream_sample(struct profile_writer *writer,
                                  const struct profile_sample *sample);
/** Says that a row has changed, so that it is saved again. */
void profile_writer_touch(struct profile_writer *writer, enum table_id table, uint32_t id);
/** Appends all that is new, after which the file is a valid profile. */
MUST_USE struct error *profile_writer_flush(struct profile_writer *writer);
