/* Saves, loads and compares profiles in memory. */
#pragma once

#include "base/buffer.h"
#include "profile/loader.h"
#include "profile/writer.h"
#include "unit.h"

static inline struct buffer saved(const struct profile *profile)
{
	char *bytes = NULL;
	size_t size = 0;
	struct output output = {.stream = open_memstream(&bytes, &size)};
	struct profile_writer *writer = profile_writer_create(profile, &output);
	vec_each (sample, &profile->samples)
		profile_writer_stream_sample(writer, sample);
	assert_no_error(profile_writer_flush(writer));
	profile_writer_destroy(writer);
	output_deinit(&output);
	return (struct buffer){(uint8_t *)bytes, size, size};
}

static inline struct profile *loaded(struct bytes file)
{
	struct profile *profile = profile_create("truprof", true);
	assert_no_error(profile_load(file, profile));
	return profile;
}

/* For rows without padding. */
#define assert_same_rows(a, b)                                                    \
	do {                                                                      \
		assert_int_equal((a).count, (b).count);                           \
		assert_memory_equal((a).at, (b).at, (a).count * sizeof(*(a).at)); \
	} while (0)

static inline void assert_same_sample(const struct profile_sample *a,
                                      const struct profile_sample *b)
{
	assert_memory_equal(a, b, offsetof(struct profile_sample, stack) + sizeof(a->stack));
}

static inline void assert_same_profile(const struct profile *a, const struct profile *b)
{
	assert_int_equal(a->strings.strings.count, b->strings.strings.count);
	for (size_t id = 0; id < a->strings.strings.count; id++)
		assert_string_equal(profile_text(a, id), profile_text(b, id));
	assert_same_rows(a->command, b->command);
	assert_same_rows(a->notes, b->notes);
	assert_same_rows(a->events, b->events);
	assert_same_rows(a->binaries, b->binaries);
	assert_same_rows(a->functions, b->functions);
	assert_same_rows(a->frames, b->frames);
	assert_same_rows(a->locations, b->locations);
	assert_same_rows(a->stacks, b->stacks);
	assert_same_rows(a->threads, b->threads);
	assert_same_rows(a->arcs, b->arcs);
	assert_int_equal(a->samples.count, b->samples.count);
	for (size_t id = 0; id < a->samples.count; id++)
		assert_same_sample(&a->samples.at[id], &b->samples.at[id]);
	assert_memory_equal(&a->run, &b->run, 3 * sizeof(uint32_t));
	assert_memory_equal(&a->run.start_ns, &b->run.start_ns,
	                    sizeof(a->run) - offsetof(struct profile_run, start_ns));
}
